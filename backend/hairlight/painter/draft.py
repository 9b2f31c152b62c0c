"""The draft: hairs drawn one over another, finer than the photo's pixels, on an undercoat and their own shadow."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.grids import ramp
from ..core.strands import Floats
from ..core.view import Box
from .habit import DRAWN_DEPTH, Habit
from .hairs import grow_hairs
from .locks import grow_locks
from .maps import ALLOWED, COLOR, DEPTH, FACING, INWARDNESS, LIGHT, SHADOW, Maps
from .setting import Setting
from .shading import WHITE_HAIR, bounce, exposed, form_light, luma, segment_colors, toned
from .windows import blur_reach, blurred, coarser, cut, enlarged, grown, part, resampled, scaled, shrunk

DOTS_AT_ONCE = 200_000  # what the processor's cache holds
CONTACT_MILLIMETERS = 0.7
# Times the skin's color: light that spreads under the skin warms the shadows of hairs.
CONTACT_TINT = np.array([0.36, 0.16, 0.1], np.float32)
ROOT_COLOR = np.array([0.02, 0.04, 0.055], np.float32)


def draw(maps: Maps, habit: Habit, setting: Setting, box: Box) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """For a box of drawn pixels: the draft as premultiplied RGBA, and how much of each pixel the hairs cover."""
    softness, contact = _blurs(habit, setting)
    small = grown(coarser(box, habit.shrink), blur_margin(habit, setting))
    window = scaled(small, habit.shrink)
    # In bytes, OpenCV's filters give the same values wherever the window is cut.
    hair = blurred(shrunk(_dots(maps, habit, setting, window), habit.dots), softness)
    cover = cv2.extractChannel(hair, 3)
    near = blurred(shrunk(cover, habit.shrink), contact) / np.float32(255)
    under = enlarged((_underlay(maps, habit, setting, small, near) * 255 + 0.5).astype(np.uint8), habit.shrink)
    draft = cv2.add(hair, cv2.multiply(under, cv2.merge([255 - cover] * 4), scale=1 / 255))
    return part(draft, window, box), part(cover, window, box)


def blur_margin(habit: Habit, setting: Setting) -> int:
    """How far the draft's blurs reach, in the networks' pixels."""
    softness, contact = _blurs(habit, setting)
    return blur_reach(contact) + blur_reach(softness) // habit.shrink + 2


def _blurs(habit: Habit, setting: Setting) -> tuple[float, float]:
    """The lens's, in drawn pixels, and that of the hair's shadow on the skin, in the networks'."""
    softness = math.sqrt(max((setting.softness / habit.zoom) ** 2 * 0.36 - 0.2, 0))
    return softness, CONTACT_MILLIMETERS * habit.millimeter / habit.zoom / habit.shrink


def _dots(maps: Maps, habit: Habit, setting: Setting, window: Box) -> NDArray[np.uint8]:
    """Premultiplied RGBA."""
    locks, frame = grow_locks(maps, habit, scaled(window, habit.zoom)), scaled(window, habit.dots)
    if not locks:
        return np.zeros((frame.height, frame.width, 4), np.uint8)
    hairs = grow_hairs(locks, maps, habit)
    scale = np.float32(habit.millimeter / habit.zoom * habit.dots)
    # Whole sixteenths of a dot, which lose nothing when the window moves.
    x, y = (
        (16 * scale * values).astype(np.int32) - 16 * start
        for values, start in ((hairs.x, frame.left), (hairs.y, frame.top))
    )
    pitch = math.ceil(1.25 * habit.length / habit.segments * scale * (1 + 0.8 * habit.curl))
    seen = hairs.shown.copy()
    for values, side in ((x, frame.width), (y, frame.height)):
        seen &= (np.maximum(values[1:], values[:-1]) > -16 * habit.thickness) & (
            np.minimum(values[1:], values[:-1]) < 16 * side
        )
        seen &= np.abs(values[1:] - values[:-1]) < 32 * pitch
    # Hair by hair, so that ties in height fall the same way in any window.
    hair, segment = np.nonzero(seen.T)
    chosen = segment * x.shape[1] + hair
    chosen = chosen[np.argsort((hairs.height.take(chosen) * 24 + 128).clip(0, 255).astype(np.uint8), kind="stable")]
    starts = np.stack([x.take(chosen), y.take(chosen)])
    steps = np.stack([x[1:].take(chosen), y[1:].take(chosen)]) - starts
    colors = segment_colors(hairs, chosen, steps.astype(np.float32), maps, habit, setting)
    along = hairs.along.take(chosen)
    opacity = 255 * habit.opacity * (1 - 0.5 * habit.bulk * ramp(along, 0.6, 1.05))
    # Hairs at the borders are the finest.
    opacity *= 1 - 0.45 * habit.bulk * ramp(maps.read(DEPTH, hairs.cells.take(chosen)), 0.9, 0)
    packed = np.ascontiguousarray(np.vstack([colors * opacity, opacity[None]]).T + 0.5, np.uint8).view(np.uint32)

    return _lines(starts, steps, packed, pitch, habit.thickness, frame)


def _lines(
    starts: NDArray, steps: NDArray, packed: NDArray, pitch: int, thickness: int, frame: Box
) -> NDArray[np.uint8]:
    """Segments of `pitch` dots each, the later over the earlier, in RGBA colors that are packed into one number."""
    margin = 2 * pitch + thickness + 1
    width = frame.width + 2 * margin
    canvas = np.zeros((frame.height + 2 * margin) * width, np.uint32)
    fractions, chunk = np.arange(pitch, dtype=np.int32) * 256 // pitch, max(DOTS_AT_ONCE // pitch, 1)
    starts = (starts + 16 * margin) * 256
    sideways = np.where(np.abs(steps[0]) > np.abs(steps[1]), width, 1).astype(np.int32)
    for first in range(0, len(packed), chunk):
        some = slice(first, first + chunk)
        column, row = (starts[:, some, None] + steps[:, some, None] * fractions) >> 12
        places = row * width + column
        if thickness > 1:
            places = np.hstack([places + sideways[some, None] * offset for offset in range(thickness)])
        canvas[places] = packed[some]
    return canvas.view(np.uint8).reshape(-1, width, 4)[margin:-margin, margin:-margin]


def _underlay(maps: Maps, habit: Habit, setting: Setting, box: Box, cover: Floats) -> Floats:
    """The hair too deep to draw, over the shadow on the skin, for a box of the networks' pixels."""
    pixel = habit.zoom * habit.shrink
    cells = grown(coarser(scaled(box, pixel), habit.cell), 1)
    values = np.ascontiguousarray(np.moveaxis(cut(maps.values, maps.box, cells), 2, 0))
    color = values[COLOR] + habit.gray * (setting.tinted(WHITE_HAIR)[:, None, None] - values[COLOR])
    lightness, depth = luma(color), values[DEPTH]
    light = values[LIGHT] + form_light(values[FACING], habit, setting)
    planes = [
        *exposed(toned(color, light + 0.4 * lightness - 0.85) * bounce(0.3 * values[INWARDNESS], setting), setting),
        ramp(depth, 0.4 * DRAWN_DEPTH, 2 * DRAWN_DEPTH) * depth,
        values[SHADOW] * (1 - 0.4 * lightness),
        # Dark roots show through the skin, and give stubble its gray.
        0.2 * ramp(depth, 0, 0.3) * (1 - lightness) * (1 - habit.bulk),
        values[ALLOWED],
    ]
    *deep, buried, cast, roots, allowed = resampled(np.stack(planes), cells, box, pixel / habit.cell)
    coat = 1 - np.exp(-buried * cover)
    contact = cover * (0.22 + 0.4 * habit.bulk) * (1 - coat)
    roots = roots * (1 - coat - contact)
    cast = cast * (1 - coat - contact - roots)
    tints = zip(deep, setting.tinted(CONTACT_TINT * setting.skin), setting.tinted(ROOT_COLOR), strict=True)
    rgb = [hair * coat + warm * contact + gray * roots for hair, warm, gray in tints]
    return cv2.merge([plane * allowed for plane in (*rgb, coat + contact + roots + cast)])
