"""A drawn face with a beard's mask on it."""

import numpy as np

from hairlight.core.sketch import Anchor, Sketch
from hairlight.photos import Photo

SKIN, WALL = (205, 155, 130), (150, 170, 185)


def sitter(side=256, grain=0.0, slope=0.0, skin=SKIN, face=0.5):
    """The photo, and a sketch of a full beard. `slope` brightens the face toward the right."""
    anchor = Anchor(side / 2, side * 0.55, side * face)
    x, y = anchor.upright(np.stack(np.meshgrid(*[np.arange(side, dtype=np.float32) + 0.5] * 2), -1))
    rgb = np.where((np.hypot(x / 0.52, (y + 0.35) / 0.8) < 1)[..., None], np.exp(slope * x)[..., None] * skin, WALL)
    eyes = np.hypot((np.abs(x) - 0.2) / 0.08, (y + 0.45) / 0.04)
    rgb[eyes < 1], rgb[eyes < 0.5] = 245, 10
    rgb += np.random.default_rng(0).normal(0, grain, (side, side, 1))
    mask = (np.hypot(x / 0.5, (y - 0.05) / 0.5) < 1) & (y > -0.15) & (np.hypot(x / 0.18, y / 0.05) > 1)
    photo = Photo(rgb.clip(0, 255).round().astype(np.uint8), None, "sitter.png")
    return photo, Sketch((side, side), anchor).with_mask(mask)


def at_angle(degrees):
    way = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], np.float32)
    return lambda points: np.broadcast_to(way, points.shape)


def degrees_between(a, b):
    """Of two arrays of unit vectors, whichever way they point."""
    return np.degrees(np.arccos(np.abs((a * b).sum(-1)).clip(0, 1)))
