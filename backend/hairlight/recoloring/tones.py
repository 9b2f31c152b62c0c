"""How the tones of real hair depend on its color."""

import numpy as np

from ..core.look import BLACK
from ..core.strands import Floats
from ..renderer.finishing import SHOULDER
from .hair import WEIGHTS

# After Figaro1k's photos, by the luma of their hair, with the deeper shadows that pale hair has around a face. Light
# passes through pale hair and takes on its color on the way, while black hair is seen by its highlights alone.
LUMAS = (0.1, 0.25, 0.36, 0.48, 0.62, 0.85)
GRAYS = (
    (-0.54, -0.37, -0.25, -0.14, -0.04, 0.08, 0.20, 0.36, 0.70),
    (-0.68, -0.42, -0.27, -0.14, 0.00, 0.13, 0.27, 0.43, 0.67),
    (-0.78, -0.42, -0.23, -0.08, 0.04, 0.16, 0.28, 0.41, 0.60),
    (-0.82, -0.38, -0.16, -0.02, 0.08, 0.18, 0.27, 0.36, 0.49),
    (-0.78, -0.32, -0.11, 0.01, 0.10, 0.17, 0.24, 0.31, 0.39),
    (-0.50, -0.17, -0.04, 0.03, 0.08, 0.11, 0.14, 0.16, 0.19),
)
CHROMAS = (
    (0.8, 0.95, 1.0, 1.05, 1.05, 1.1, 1.1, 1.0, 0.9),
    (1.15, 1.1, 1.1, 1.05, 1.05, 1.0, 0.95, 0.9, 0.75),
    (1.2, 1.15, 1.1, 1.1, 1.05, 1.0, 0.9, 0.8, 0.65),
    (1.35, 1.25, 1.15, 1.05, 1.0, 0.95, 0.85, 0.8, 0.65),
    (1.55, 1.35, 1.2, 1.1, 1.0, 0.9, 0.8, 0.7, 0.55),
    (1.7, 1.4, 1.2, 1.1, 1.0, 0.9, 0.75, 0.6, 0.45),
)
DARKEST, PALEST = 0.07, 0.88  # of a mean color's brightest channel


def with_room(color: Floats) -> Floats:
    """The nearest mean color that has room for highlights and shadows: that of pure black or white is a flat patch."""
    brightest = float(color.max())
    return color * (PALEST / max(brightest, PALEST)) + max(DARKEST - brightest, 0)


def natural_tones(color: Floats) -> Floats:
    """The tones, as a look has them, of hair whose mean is this sRGB color."""
    brightness = float(color @ WEIGHTS)
    grays, chromas = (
        np.array([np.interp(brightness, LUMAS, column) for column in np.transpose(table)]) for table in (GRAYS, CHROMAS)
    )
    tones = grays[:, None] + np.outer(chromas, np.log((color + BLACK) / (brightness + BLACK)))
    # Melanin lets red through best, so the shadows of blond are brown and not olive.
    tones[:, 0] += (chromas - 1) * 0.4 * np.clip(np.log((color[:2].min() + BLACK) / (color[2] + BLACK)), 0, 0.5)
    return (tones + np.log((color + BLACK) / np.exp(tones).mean(axis=0))).astype(np.float32)


def kept_hues(old_tint: Floats, new_tint: Floats) -> float:
    """The share that stays of a photo's own variations of hue: far from its color, they are mostly its noise."""
    return float(np.exp(-np.abs(new_tint - old_tint).max() / 0.25))


def without_glints(detail: Floats, paling: Floats | float) -> Floats:
    """A glint that is several times as bright as dark hair cannot be that on pale hair. Both are log grays."""
    return detail / (1 + 0.8 * detail.clip(0) * np.maximum(paling, np.float32(0)))


def rolled_off(rgb: Floats, knee: Floats | float = SHOULDER) -> Floats:
    """What is brighter than the knee rolls off toward white, instead of clipping."""
    return (np.minimum(rgb, knee) + (1 - knee) * np.tanh(np.maximum(rgb - knee, 0) / (1 - knee))).clip(0)
