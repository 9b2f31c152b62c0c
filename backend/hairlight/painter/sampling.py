"""The crops that the painter is trained on: with strokes traced in them, plain, and beside our own drafts of them."""

import math
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.errors import HairlightError
from ..core.files import replacing
from ..core.frame import Pixels
from ..core.grids import halved
from ..core.polylines import Strokes
from ..core.strands import Floats
from ..core.strokes import draw_strokes, trace_strokes
from ..core.view import Box
from ..training.augmenting import cut_view, dye
from .colors import dyed
from .draft import draw
from .extraction import NATURAL, flow
from .habit import Habit
from .maps import Maps
from .retracing import retraced
from .schedule import Schedule, Subject
from .setting import Setting
from .windows import blurred, coarser, extended, scaled, shrunk

SIDE = 128
SMALL_SHARE = 0.85  # of a CPU's steps, whose crops have half that side; the rest keep the networks fit for whole photos
STROKED_SCALES = 0.55, 1.1
TILED_SCALES = 0.4, 0.75  # at which a portrait's face is as wide as the networks see it in use
SPACINGS = 6.0, 18.0  # between strokes, in pixels
DRAFTED = 160  # photos of each kind of data at most, since a draft takes as long as a hundred crops
DOWN = np.array([0, 1], np.float32)


def sample(
    schedule: Schedule, is_cpu: bool, random: np.random.Generator, count: int, progress: float
) -> dict[str, Pixels]:
    """Half of the crops are `stroked`: RGB, the mask and `stroke_planes`. A quarter are `plain`: RGB and the mask.
    The rest are `drafted`: a draft's RGB and cover, and the photo's RGB."""
    side = SIDE // 2 if is_cpu and random.random() < SMALL_SHARE else SIDE
    count = count // 2 if is_cpu and side == SIDE else count
    quarter = max(count // 4, 1)
    stroked, plain = (schedule.draw(random, number, progress) for number in (max(count - 2 * quarter, 1), quarter))
    drafted = schedule.draw(random, quarter, progress, DRAFTED)
    return {
        "stroked": np.stack([stroked_crop(subject, random, side) for subject in stroked]),
        "plain": np.stack([plain_crop(subject, random, side) for subject in plain]),
        "drafted": np.stack([drafted_crop(subject, random, side) for subject in drafted]),
    }


def plain_crop(
    subject: Subject, random: np.random.Generator, side: int, scales: tuple[float, float] = TILED_SCALES
) -> Pixels:
    scale, (rgb, mask) = _between(random, *scales), subject.pixels()
    window = _around_hair(mask, random, math.ceil(1.2 * side / scale)).slices
    rgb, masks = cut_view(np.dstack([rgb[window], mask[window], mask[window]]), random, side, scale)
    # Resampling has softened the strands, and networks learn softness all too well.
    rgb = np.asarray(cv2.addWeighted(rgb, 1 + 0.5 * scale, blurred(rgb, 0.8), -0.5 * scale, 0))
    if random.random() < 0.1:
        rgb = dye(rgb, masks[..., 0], random)
    closed = cv2.morphologyEx(masks[..., 0], cv2.MORPH_CLOSE, np.ones((3, 3))) > 127
    return np.dstack([cv2.LUT(rgb, _curve(random)), closed * np.uint8(255)])


def stroked_crop(subject: Subject, random: np.random.Generator, side: int) -> Pixels:
    crop = plain_crop(subject, random, side, STROKED_SCALES)
    if random.random() < 0.3:  # as a rough brush would make the mask
        crop[..., 3] = cv2.dilate(crop[..., 3], np.ones((random.integers(2, 8),) * 2))
    image, mask = crop[..., :3] / np.float32(255), crop[..., 3] / np.float32(255)
    sigma = random.uniform(1.5, 3.5)
    axes = flow(image, sigma, mask + 1e-4) - np.array([NATURAL, 0], np.float32)
    tinted = blurred(cv2.merge([*cv2.split(image * (mask[..., None] + 1e-4)), mask + 1e-4]), sigma)

    def at(grid: Floats, points: Floats) -> Floats:
        x, y = np.moveaxis(points.astype(np.intp).clip(0, side - 1), -1, 0)
        return grid.reshape(side * side, *grid.shape[2:]).take(y * side + x, 0)

    direction, color, inside = (partial(at, grid) for grid in (halved(axes, DOWN), tinted / tinted[..., 3:], mask))
    spacing, seed = _between(random, *SPACINGS), int(random.integers(2**31))
    strokes = trace_strokes(direction, color, inside, (0, 0, side, side), spacing, seed=seed)
    return np.dstack([crop, stroke_planes(strokes, (side, side), random)])


def stroke_planes(strokes: Strokes, size: tuple[int, int], random: np.random.Generator) -> Pixels:
    """(H, W, 5): the strokes in RGBA, and a random number for each."""
    lucky = replace(strokes, colors=random.random(strokes.colors.shape, np.float32))
    return np.dstack([draw_strokes(strokes, size), draw_strokes(lucky, size)[..., 0]])


def drafted_crop(subject: Subject, random: np.random.Generator, side: int) -> Pixels:
    """Drafts are made when they are first wanted, and kept beside the decoded photos."""
    path = subject.example.decoded.with_suffix(f".{subject.kind}.npy")
    if not path.exists():
        with replacing(path) as unfinished:
            np.save(unfinished, _drafted(subject))
    pixels = np.load(path, mmap_mode="r")
    crop = pixels[_around_hair(pixels[..., 3], random, side).slices]
    crop = np.pad(crop, [(0, side - crop.shape[0]), (0, side - crop.shape[1]), (0, 0)], "symmetric")
    crop, curve = crop[:, :: random.choice([-1, 1])], _curve(random)
    return np.dstack([cv2.LUT(crop[..., :3], curve), crop[..., 3], cv2.LUT(crop[..., 4:], curve)])


def _drafted(subject: Subject) -> Pixels:
    """A draft of the hair in some length and curl, its cover, and the photo, all as the networks see them in use."""
    rgb, mask = map(np.ascontiguousarray, subject.pixels())
    random = np.random.default_rng(rgb[len(rgb) // 2, :, 1])
    bare, sketch = retraced(rgb, mask > 127, subject.kind)
    sketch = replace(
        sketch,
        strokes=dyed(sketch.strokes, sketch.color, random.random()) if random.random() < 0.6 else sketch.strokes,
        length=sketch.length * _between(random, 0.5, 2.4),
        density=random.uniform(0.75, 1),
        curl=0.8 * random.random() ** 2,
    )
    setting = Setting.of(bare.rgb, sketch.anchor)
    habit, whole = Habit.of(sketch, setting.softness), Box(0, 0, *sketch.size)
    pixel = habit.zoom * habit.shrink
    below, truth = (shrunk(extended(image, scaled(coarser(whole, pixel), pixel)), pixel) for image in (bare.rgb, rgb))
    try:
        maps = Maps.of(sketch, habit, setting)
    except HairlightError:  # a tiny face in a great deal of hair, which the painter would refuse
        return np.dstack([truth, np.zeros_like(truth[..., 0]), truth])
    drawn = draw(maps, habit, setting, scaled(coarser(whole, pixel), habit.shrink))
    draft, cover = (shrunk(image, habit.shrink) for image in drawn)
    over = (draft[..., :3] + below * (1 - draft[..., 3:] / np.float32(255))).round().clip(0, 255).astype(np.uint8)
    return np.dstack([over, cover, truth])


def _around_hair(mask: NDArray[np.uint8], random: np.random.Generator, side: int) -> Box:
    """A square within the picture, or as much of one as fits."""
    height, width = mask.shape
    places = np.argwhere(mask[::8, ::8] > 127) * 8
    y, x = places[random.integers(len(places))] + random.uniform(-0.2, 0.2, 2) * side if len(places) else (0, 0)
    left, top = (int(np.clip(at - side / 2, 0, max(most - side, 0))) for at, most in ((x, width), (y, height)))
    return Box(left, top, min(side, width), min(side, height))


def _curve(random: np.random.Generator) -> Pixels:
    """A table for another exposure and white balance."""
    gains = random.uniform(0.85, 1.15) * random.normal(1, 0.03, 3)
    curve = (np.arange(256)[:, None] / 255) ** _between(random, 0.8, 1.15) * gains
    return (255 * curve).round().clip(0, 255).astype(np.uint8)[None]


def _between(random: np.random.Generator, least: float, most: float) -> float:
    return least * (most / least) ** random.random()
