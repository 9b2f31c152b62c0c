"""PNG files through OpenCV, whose encoder is three times as fast as Pillow's."""

from typing import Any

import cv2
from numpy.typing import NDArray


def encode_png(pixels: NDArray[Any]) -> bytes:
    """Gray, RGB or RGBA, in 8 or 16 bits."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA)
    return cv2.imencode(".png", pixels)[1].tobytes()
