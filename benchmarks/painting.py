"""Painting.

A full beard on the first portrait. The baseline is our reconstruction of the paper's two pix2pix U-Nets, in float32. An
edit is a stroke 17 mm long in another color; pixels change beyond it, faintly, since the networks redo whole tiles. The
hair's direction is compared with the strokes' in six fields, and its mean color with the one asked for.
"""

import statistics
from dataclasses import replace
from functools import partial

import cv2
import inputs
import numpy as np
import torch
from figures import milliseconds, report, run
from scipy import ndimage
from skimage.color import rgb2lab

from hairlight import painting
from hairlight.core.polylines import Strokes
from hairlight.core.sketch import Sketch, parse_color
from hairlight.core.strokes import fill_strokes
from hairlight.painter.paper import PaperNetworks
from hairlight.photos import Photo, open_photo

SUITE = "speed"
ROUNDS = 5
COLORS = ("#1a1512", "#3d2b1f", "#7a4424", "#a88a5c", "#a0a0a0", "#30509a")


def resized(photo: Photo, pixels: float) -> Photo:
    scale = (pixels / photo.rgb[..., 0].size) ** 0.5
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return Photo(np.asarray(cv2.resize(photo.rgb, None, fx=scale, fy=scale, interpolation=way)), None, photo.name)


def direction_errors(photo: Photo, sketch: Sketch) -> np.ndarray:
    """In degrees, between each bit of a stroke in thick hair and the picture's structure tensor over 3 mm there."""
    gray = np.asarray(painting.paint(photo, sketch, "cpu").picture.convert("L"), float)
    down, across = (ndimage.gaussian_filter(np.log(gray + 15), 0.7, order) for order in ((1, 0), (0, 1)))
    tensor = ndimage.gaussian_filter(-((across + 1j * down) ** 2), 3 * sketch.anchor.millimeter)
    points, ways, _, _ = sketch.strokes.samples(2)
    thick = ndimage.distance_transform_edt(sketch.mask > 200) * sketch.step > 6 * sketch.anchor.millimeter
    kept = sketch.with_mask(thick).mask_at(points) > 0.5
    x, y = points[kept].astype(int).T
    return np.abs(np.degrees(np.angle(tensor[y, x] / (ways[kept] @ (1, 1j)) ** 2))) / 2


def directions(photo: Photo, sketch: Sketch) -> None:
    def turned(angles: np.ndarray) -> np.ndarray:
        return np.stack([np.cos(angles), np.sin(angles)], -1)

    fields = {
        f"{angle} degrees": lambda p, a=angle: turned(np.full(p.shape[:-1], np.radians(a)))
        for angle in (0, 45, 90, 120)
    }
    sketches = {name: replace(sketch, strokes=fill_strokes(sketch, field)) for name, field in fields.items()}
    swirl = fill_strokes(sketch, lambda p: turned(1.6 + 0.8 * np.sin(p[..., 1] / (12 * sketch.anchor.millimeter))))
    sketches |= {"waves": replace(sketch, strokes=swirl), "the style's": sketch}
    errors = [direction_errors(photo, each) for each in sketches.values()]
    report("The direction's mean error, in the best field", min(each.mean() for each in errors), "°")
    report("In the worst field", max(each.mean() for each in errors), "°")
    report("The worst tenth of a field starts at", max(np.quantile(each, 0.9) for each in errors), "°")


def colors(photo: Photo, sketch: Sketch) -> None:
    """dE76 between the color asked for and the mean of the opaque hair, shade included."""
    for name in COLORS:
        layer = np.asarray(painting.paint(photo, sketch.recolored(parse_color(name)), "cpu").layer)
        mean = layer[layer[..., 3] > 240][:, :3].mean(0) / 255
        report(f"The color `{name}`", np.linalg.norm(rgb2lab(mean) - rgb2lab(np.array(parse_color(name)))), "dE76")


def edits(photo: Photo, sketch: Sketch, size: str) -> None:
    """Strokes 17 mm long in another color, drawn across the beard."""
    canvas, anchor = painting.canvas_for(photo, "cpu"), sketch.anchor
    canvas.repaint(sketch)
    times, reaches = [], []
    for x in np.linspace(-45, 35, 2 * ROUNDS):
        line = np.array([(x, 22), (x + 15, 30)]) * anchor.millimeter + (anchor.x, anchor.y)
        sketch, before = (
            replace(sketch, strokes=sketch.strokes + Strokes.of([line], (0.6, 0.3, 0.1, 1))),
            canvas.picture.copy(),
        )
        times.append(milliseconds(partial(canvas.repaint, sketch), 1, 0))
        changed = np.argwhere(cv2.absdiff(before, canvas.picture).any(2))[:, ::-1]
        reaches.append(np.linalg.norm(changed - changed.clip(*line), axis=1).max())
    report(f"An edit at {size}", statistics.median(times), "ms")
    report("The farthest change from its stroke", max(reaches), "pixels")


def whole(photo: Photo, sketch: Sketch) -> None:
    """Ours from the photo's pixels and a sketch to the picture, and the paper's networks alone. They take turns."""
    paper = PaperNetworks().eval()
    planes = [torch.rand(1, channels, 512, 512) for channels in (3, 1, 4)]
    ours, theirs = [], []
    for _ in range(1 + ROUNDS):  # the first round warms both up
        theirs.append(milliseconds(partial(torch.inference_mode()(paper), *planes), 1, 0))
        ours.append(milliseconds(partial(painting.paint, photo, sketch, "cpu"), 1, 0))
    baseline = "The paper's networks", statistics.median(theirs[1:])
    report("A whole beard at 512 x 512", statistics.median(ours[1:]), "ms", baseline)


def main() -> None:
    portrait = open_photo(inputs.portraits()[0])
    small, large = resized(portrait, 512 * 512), resized(portrait, 12e6)
    sketch, large_sketch = (painting.sketch_from_style(photo, "full", COLORS[1]) for photo in (small, large))
    whole(small, sketch)
    edits(small, sketch, "512 x 512")
    size = f"12 megapixels, with a face {large_sketch.anchor.width:,.0f} pixels wide"
    report(f"A whole beard at {size}", milliseconds(partial(painting.paint, large, large_sketch, "cpu"), 1), "ms")
    edits(large, large_sketch, "12 megapixels")
    directions(small, sketch)
    colors(small, sketch)


if __name__ == "__main__":
    run(main)
