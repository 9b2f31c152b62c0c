"""The colors of the hairs: their pigment, the shade of those above them, the form of the whole, and glints."""

import numpy as np
from numpy.typing import NDArray

from ..core.grids import ramp
from ..core.strands import Floats
from .habit import Habit
from .hairs import Hairs
from .maps import COLOR, DEPTH, FACING, INWARDNESS, LIGHT, Maps
from .setting import WEIGHTS, Setting

WHITE_HAIR = np.array([0.77, 0.755, 0.735], np.float32)
BROWNING = np.array([-0.5, 0.6, 0.7], np.float32)


def segment_colors(
    hairs: Hairs, chosen: NDArray[np.intp], steps: Floats, maps: Maps, habit: Habit, setting: Setting
) -> Floats:
    """(3, segments) sRGB for the flat indices `chosen`, whose (2, segments) `steps` say which way they run."""
    cells, hair = hairs.cells.take(chosen), chosen % hairs.x.shape[1]
    color, light, facing = (maps.read(channels, cells) for channels in (COLOR, LIGHT, FACING))
    graying, gloss = hairs.luck.take(hair, 1)
    lightness = luma(color)
    color = np.maximum(color + (lightness - color) * (0.6 * (17 * gloss % 1) - 0.33), 0)  # no two hairs are alike
    is_white = graying < habit.gray + 1.1 * habit.gray * (1 - habit.gray) * hairs.streak.take(hair)
    color = np.where(is_white, np.maximum(setting.tinted(WHITE_HAIR * setting.cast)[:, None], lightness), color)
    # Pale hair scatters light into its own shade.
    contrast = 1 - 0.35 * np.where(is_white, 0.5 + 0.3 * habit.gray, lightness)
    buried = ramp(maps.read(DEPTH, cells), 0.1, 2.2)
    height = hairs.height.take(chosen).clip(-2, 2.2) - 0.62 * buried
    tone = contrast * ((0.1 + 0.4 * buried) * height + 0.22 * hairs.pigment.take(hair) + 0.24 * hairs.streak.take(hair))
    tone -= 0.3 * (1 - buried) * (1 - habit.bulk) * (1 - lightness) * ~is_white  # a lone hair has no others to light it
    tone += 0.12 * habit.bulk * (hairs.along.take(chosen) - 0.55)
    light = light + form_light(facing, habit, setting)
    # A beard's coarse hairs glint one by one, and the scalp's in a sheen.
    gloss = 0.6 + 0.5 * gloss if habit.is_scalp else 0.22 + 1.7 * gloss * gloss * gloss
    glint = _glint(steps, hairs.tilt.take(chosen), facing, setting) * ramp(height, -1.2, 1.0) * gloss
    shine = glint * (0.1 + 0.3 * habit.bulk)
    # Glints are white. The rest gives up their mean, so that the whole keeps its color.
    pigment = np.maximum(color - 0.035 * habit.bulk * (1 - color), 0.6 * color)
    lit = toned(pigment, tone + light) * (1 + shine) + shine * (1 - color) * 0.9 * np.exp(light)
    return exposed(lit * bounce(maps.read(INWARDNESS, cells), setting), setting)


def toned(color: Floats, tone: Floats) -> Floats:
    """Lighter or darker by a logarithm. Light that has passed more pigment is the more saturated."""
    # Merely darker, blond would be olive.
    browning = np.multiply.outer(BROWNING, np.minimum(tone, 0) * np.clip(color[0] - color[2], 0, 0.3) * color[1])
    return color * np.exp(tone * (1 - 0.45 * np.log((color + 0.03) / (luma(color) + 0.03))) + browning)


def form_light(facing: Floats, habit: Habit, setting: Setting) -> Floats:
    """A logarithm. A mass of hair is dark underneath and away from the light. Its upper edge is skin: no shine."""
    turned = facing[0] * setting.toward_light[0] + facing[1] * setting.toward_light[1]
    rim = facing[0] * facing[0]
    return habit.bulk * (0.24 + 0.55 * np.minimum(turned, 0.15) - 0.25 * rim)


def bounce(inwardness: Floats, setting: Setting) -> Floats:
    """The skin's color, which it throws onto the hair that lies close to it."""
    return 1 + np.multiply.outer(
        (setting.skin / (luma(setting.skin) + 1e-3) - 1).clip(-0.4, 0.4), 0.16 - 0.15 * inwardness
    )


def exposed(color: Floats, setting: Setting) -> Floats:
    """No darker than the photo's black, and rolling off toward its white. The channels come first."""
    black = setting.black.reshape(3, *(1,) * (color.ndim - 1))
    knee = 0.72 * setting.white
    over = np.maximum(luma(color) - knee, 0)
    color = color * (1 - over * over / (over + setting.white - knee) / (over + knee))
    return np.minimum(np.maximum(color, black + 0.15 * color), 1)


def luma(color: Floats) -> Floats:
    return WEIGHTS[0] * color[0] + WEIGHTS[1] * color[1] + WEIGHTS[2] * color[2]


def _glint(steps: Floats, tilt: Floats, facing: Floats, setting: Setting) -> Floats:
    """A fiber shines where it lies square to the direction halfway between the light and the camera."""
    x, y = steps / (np.sqrt(steps[0] * steps[0] + steps[1] * steps[1]) + 1e-6)
    rise = tilt - 0.6 * (x * facing[0] + y * facing[1])
    miss = 0.5 * (x * setting.toward_light[0] + y * setting.toward_light[1]) + 0.87 * rise
    return np.exp(miss * miss * -14)
