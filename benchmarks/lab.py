"""CIE Lab, in which the distance between two colors is dE76."""

import numpy as np

from hairlight.core.color import to_linear

TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def to_lab(srgb: np.ndarray) -> np.ndarray:
    """From 8-bit sRGB, under D65."""
    xyz = to_linear(srgb / 255) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], -1)
