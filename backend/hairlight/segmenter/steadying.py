"""Keeps a video's mattes from flickering."""

import cv2
import numpy as np

from ..core.frame import Pixels
from ..core.strands import Floats
from .looking import resized

MEMORY = 0.7  # the share of the past in a place that has not changed
CHANGE = 10.0  # gray levels, by which a place must differ from where it came from to forget most of its past
FLOW_SIZE = (192, 192)


class Steadier:
    """Blends each frame's probabilities with those before it, carried along by optical flow."""

    def __init__(self) -> None:
        self.flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self.flow.setFinestScale(1)
        self.before: tuple[Pixels, Floats] | None = None

    def __call__(self, rgb: Pixels, probabilities: Floats) -> Floats:
        gray = np.asarray(cv2.cvtColor(resized(rgb, FLOW_SIZE), cv2.COLOR_RGB2GRAY), np.uint8)
        if self.before:
            old_gray, old = self.before
            flow = self.flow.calc(gray, old_gray, None)  # type: ignore[call-overload]
            change = cv2.blur(cv2.absdiff(_carried(old_gray, flow), gray).astype(np.float32), (7, 7))
            memory = resized(MEMORY * np.exp(-np.square(change / CHANGE)), (probabilities.shape[1], len(probabilities)))
            carried = resized(_carried(old, flow), (probabilities.shape[1], len(probabilities)))
            probabilities = np.asarray(cv2.blendLinear(carried, probabilities, memory, 1 - memory))
        self.before = gray, probabilities
        return probabilities


def _carried(picture: np.ndarray, flow: Floats) -> np.ndarray:
    height, width = picture.shape[:2]
    x, y = cv2.split(resized(flow, (width, height)))
    x = x * (width / FLOW_SIZE[0]) + np.arange(width, dtype=np.float32)
    y = y * (height / FLOW_SIZE[1]) + np.arange(height, dtype=np.float32)[:, None]
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
