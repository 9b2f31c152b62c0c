"""The sRGB curve, on values in 0..1."""

from typing import Any

import numpy as np


def to_srgb(linear: Any) -> Any:
    return np.where(linear > 0.0031308, 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055, 12.92 * linear)


def to_linear(srgb: Any) -> Any:
    return np.where(srgb > 0.04045, ((np.maximum(srgb, 0) + 0.055) / 1.055) ** 2.4, srgb / 12.92)
