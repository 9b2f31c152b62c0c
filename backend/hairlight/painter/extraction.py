"""Guide strokes from pictures: traced along the direction in which the structure tensor finds the least change."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.frame import Pixels
from ..core.grids import doubled, halved, ramp, sample
from ..core.look import BLACK
from ..core.polylines import Strokes
from ..core.sketch import Sketch
from ..core.strands import Floats
from ..core.strokes import Fields, fill_strokes, stroke_spacing, trace_strokes
from ..core.view import Box
from .setting import WEIGHTS, Setting
from .windows import blurred, bounds, centers, coarser, extended, grown, scaled, shrunk, sides

FINEST = 4.0  # pixels a millimeter that are looked at
LARGEST = 1536  # and pixels a side
WINDOW_MILLIMETERS = 2.0
COHERENT = 0.15, 0.7  # from noise to plain strands; where there are none, the natural direction takes over
NATURAL = 0.1


def structure(image: Floats, sigma: float, weights: Floats | float = 1.0) -> Floats:
    """(H, W, 2): the direction of the lines in one channel, at twice its angle, as long as they are in agreement."""
    across, down = (cv2.Scharr(image, cv2.CV_32F, x, 1 - x) for x in (1, 0))
    tensor = cv2.merge([down * down - across * across, -2 * across * down, down * down + across * across])
    tensor = blurred(tensor * np.asarray(weights, np.float32)[..., None], sigma)
    return tensor[..., :2] / (tensor[..., 2:] + 1e-6)


def strand_detail(rgb: Floats, sigma: float) -> Floats:
    """What is finer than `sigma`, at an even contrast, so that outlines do not outvote hairs."""
    log = np.log(rgb @ WEIGHTS + BLACK)
    detail = log - blurred(log, sigma)
    return detail / np.sqrt(blurred(detail * detail, sigma) + 1e-4)


def flow(rgb: Floats, sigma: float, weights: Floats) -> Floats:
    """The `structure` of a picture's strands. It is zero where there are none."""
    detail = strand_detail(rgb, max(sigma / 2, 1.5))
    axes = structure(detail, sigma, weights) + 0.5 * structure(detail, 2.5 * sigma, weights)
    return axes * ramp(np.hypot(axes[..., :1], axes[..., 1:]), *COHERENT)


def extract_strokes(rgb: NDArray[np.uint8], sketch: Sketch) -> Strokes:
    """Strokes inside a sketch's mask that have the directions and the colors of the hair in a picture."""
    sketch.require_size(rgb.shape[1::-1])
    masked = bounds(sketch.mask)
    if not masked.width:
        return Strokes.empty()
    factor, box = _reduction(sketch, scaled(masked, sketch.step))
    image = shrunk(extended(rgb[..., :3], scaled(box, factor)), factor) / np.float32(255)
    sigma, mask = (
        max(WINDOW_MILLIMETERS * sketch.anchor.millimeter / factor, 1.5),
        sketch.mask_at(centers(box) * factor),
    )
    weights = blurred(mask, sigma / 2) ** 4 + 1e-4
    axes = flow(image, sigma, weights)
    # Skin between the hairs is no part of their color.
    weights *= 0.02 + ramp(np.linalg.norm(image - Setting.of(rgb[..., :3], sketch.anchor).skin, axis=2), 0.1, 0.4)
    tinted = blurred(np.dstack([image, np.ones_like(mask)]) * weights[..., None], sigma)
    colors, natural = tinted / tinted[..., 3:], Fields(replace(sketch, strokes=Strokes.empty())).direction

    def direction(points: Floats) -> Floats:
        toward = natural(points)
        return halved(sample(axes, points / factor, box[:2]) + NATURAL * doubled(toward), toward)

    return fill_strokes(sketch, direction, lambda points: sample(colors, points / factor, box[:2]))


def with_strokes(sketch: Sketch, strokes: Strokes) -> Sketch:
    """With these in place of its own, and their mean color where there are none."""
    if not strokes:
        return sketch
    mean = np.average(strokes.colors[:, :3], 0, strokes.counts)
    return replace(sketch, strokes=strokes, color=tuple(mean.clip(0, 1)))


def traced_drawing(drawing: Pixels, sketch: Sketch) -> Strokes:
    """The strokes that an artist has drawn on a transparent picture of the photo's size."""
    marked = bounds(drawing[..., 3])
    factor, box = _reduction(sketch, marked)
    premultiplied = cv2.cvtColor(extended(drawing, scaled(box, factor)), cv2.COLOR_RGBA2mRGBA)
    image = shrunk(premultiplied, factor) / np.float32(255)
    spacing = max(0.6 * stroke_spacing(sketch.anchor), 2.0, max(marked[2:]) / 300)
    sigma, alpha = max(spacing / factor / 3, 1.0), image[..., 3]
    lines = blurred(alpha + 0.5 * image[..., :3] @ WEIGHTS, 0.8)
    axes = structure(lines, sigma) + 0.2 * structure(lines, 4 * sigma)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(sigma) + 1,) * 2)
    tinted, strongest = blurred(image, sigma), cv2.dilate(_reduced_alpha(drawing, box, factor), disc)
    colors = np.dstack(
        [tinted[..., :3] / (tinted[..., 3:] + 1e-9), cv2.dilate(strongest, np.ones((3, 3))) / np.float32(255)]
    )
    natural = Fields(replace(sketch, strokes=Strokes.empty())).direction

    def direction(points: Floats) -> Floats:
        toward = natural(points)
        return halved(sample(axes, points / factor, box[:2]) + 1e-3 * doubled(toward), toward)

    def color(points: Floats) -> Floats:
        return sample(colors, points / factor, box[:2])

    def inside(points: Floats) -> Floats:
        return sample(present, points / factor, box[:2])

    present = strongest > np.maximum(0.6 * cv2.dilate(strongest, np.ones((3, 3))), 8)
    return trace_strokes(direction, color, inside, sides(grown(marked, round(spacing))), spacing)


def _reduced_alpha(drawing: Pixels, box: Box, factor: int) -> NDArray[np.uint8]:
    """Reduced by the largest in each block, so that a thin line does not turn faint."""
    alpha = extended(drawing[..., 3], scaled(box, factor))
    return np.ascontiguousarray(cv2.dilate(alpha, np.ones((factor, factor)), anchor=(0, 0))[::factor, ::factor])


def _reduction(sketch: Sketch, box: Box) -> tuple[int, Box]:
    """How much to reduce a picture by, and the reduced pixels around a box."""
    factor = max(int(sketch.anchor.millimeter / FINEST), -(-max(box[2:]) // LARGEST), 1)
    return factor, grown(coarser(box, factor), 16)
