"""The sRGB curve and rounding to bytes, on values in 0..1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def to_srgb(linear: Any) -> Any:
    return np.where(linear > 0.0031308, 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055, 12.92 * linear)


def to_linear(srgb: Any) -> Any:
    return np.where(srgb > 0.04045, ((np.maximum(srgb, 0) + 0.055) / 1.055) ** 2.4, srgb / 12.92)


def to_bytes(values: Any) -> NDArray[np.uint8]:
    return (values * 255 + 0.5).clip(0, 255).astype(np.uint8)
