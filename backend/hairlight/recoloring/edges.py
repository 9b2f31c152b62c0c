"""Tells dark hair from what shows between its strands, all of which would turn to highlights when the hair is paled."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..core.look import BLACK
from ..core.strands import Floats
from ..segmenter.matting import spread
from .hair import WEIGHTS, Hair, blurred

SHADOW = 0.25  # skin beside hair is darker than the rest of it by about this share


@dataclass(frozen=True, eq=False)
class Edges:
    skin: Floats  # how near the face or the neck is, from 0 to 1
    line: Floats  # (h, w, 5): coefficients of red, green, blue and 1 for how much shows through, and the matte's gain

    @classmethod
    def of(cls, hair: Hair, strength: float) -> "Edges":
        """With a `strength` of 0 it leaves a matte as it is."""
        skin = _nearness_of_skin(hair)
        near, within = (
            (gain * blurred(1 - hair.matte, reach * hair.sigma)).clip(0, 1)[..., None]
            for gain, reach in ((3, 1.5), (12, 9))
        )
        # The darker pixels nearby are the ones that are surely all hair.
        color = spread(hair.rgb, hair.matte**4 * np.exp(-2.5 * (hair.log @ WEIGHTS - np.log(BLACK))), 3 * hair.sigma)
        apart = hair.behind - color
        brighter = (apart @ WEIGHTS)[..., None]
        # Away from the edge, brightness may as well be a highlight, and only a difference of hue counts.
        sheen = color + 0.25
        along = sheen * _dot(apart, sheen) / _dot(sheen, sheen)
        telling = apart - (1 - near) ** 2 * along
        trust = strength * within * (10 * brighter).clip(0, 1) * (1.12 + SHADOW * skin[..., None])
        slope = telling * trust / (_dot(telling, apart) + 0.02)
        # What a faint matte misses of a flyaway would stay as a dark fringe. On skin it is more likely a shadow.
        gain = 1 + 2 * strength * (4 * brighter - 0.6).clip(0, 1) * (1 - 3 * skin[..., None]).clip(0)
        return cls(skin, np.dstack([slope, -_dot(slope, color) - 0.06, gain]).astype(np.float32))


def refined(matte: Floats, rgb: Floats, line: Floats) -> Floats:
    """All three are planes. Where the matte is 0 it stays 0."""
    through = line[0] * rgb[0] + line[1] * rgb[1] + line[2] * rgb[2] + line[3]
    return np.minimum(matte * line[4], (1 - through).clip(0, 1))


def _nearness_of_skin(hair: Hair) -> Floats:
    """Skin is what is warm in color and has hair around it."""
    red, green, blue = np.moveaxis(np.log(hair.behind + BLACK), 2, 0)
    warmth = (12 * np.minimum(red - green - 0.05, green - blue + 0.1)).clip(0, 1)
    hull = np.zeros_like(hair.matte)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero((hair.matte > 0.5).astype(np.uint8))), [1])
    skin = warmth * (2.5 * blurred(hull, 2 * hair.sigma) - 1.25).clip(0, 1) * (1 - hair.matte)
    return (2.5 * blurred(skin, 2.5 * hair.sigma)).clip(0, 1)


def _dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...c,...c", a, b)[..., None]
