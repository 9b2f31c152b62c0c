"""The light on one groom in one view, in the terms of the shader."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.lights import MOST_LAMPS, SKY, KeyLight, Lamp, Lights
from ..core.look import LUMA
from ..core.view import Matrix, View, camera_at, facing, sphere_view
from .grooms import Groom
from .shaders import MAP

# With these weights, lamps or a sky whose colors sum to one give hair a shading of about MEAN_SHADING.
LAMP_WEIGHT, SKY_WEIGHT, SCATTERED = 2.0, 1.6, 0.05
BOUNCE = 0.1  # of a scene's lamps, which the head and the hair return as if from the sky


@dataclass(frozen=True)
class Lighting:
    lights: Lights  # at most MOST_LAMPS lamps
    brightness: float | None  # of the scene's lights; None for a photo's, whose tones say how bright it is
    agreement: float  # see KeyLight

    @classmethod
    def of(cls, groom: Groom, scene: Lights, axes: Matrix) -> "Lighting":
        if groom.style.light != "scene":
            key = KeyLight.of(groom.style, axes)
            return cls(key.lights(), None, key.agreement)
        lamps = sorted(scene.lamps, key=lambda lamp: -_reaching(lamp, groom) @ LUMA)[:MOST_LAMPS]
        direct = sum((_reaching(lamp, groom) for lamp in lamps), np.zeros(3))
        sky = np.array(scene.sky) + BOUNCE * direct
        lights = Lights(tuple(lamps), tuple(map(tuple, sky.tolist())))
        return cls(lights, float((direct + sky.mean(axis=0)) @ LUMA), 0.0)

    def shadow_views(self, groom: Groom) -> list[View]:
        """From each lamp. The near plane is at the lamp, so that meshes on the way cast their shadows."""
        views = []
        for lamp in self.lights.lamps:
            toward, distance = lamp.seen_from(groom.centre)
            reach = 1000 * groom.radius if lamp.is_distant else max(0.9 * distance, groom.radius)
            views.append(sphere_view(groom.centre, groom.radius, facing(toward), MAP).clipped(-reach, groom.radius))
        return views

    def uniforms(self, groom: Groom, axes: Matrix) -> list[ArrayLike]:
        scale = 1 / max(self.brightness, 1e-12) if self.brightness is not None else 1
        to_map, lamps = np.zeros((len(SKY) + MOST_LAMPS, 4, 4)), np.zeros((4, MOST_LAMPS, 4))
        maps = [*SKY, *(facing(lamp.seen_from(groom.centre)[0]) for lamp in self.lights.lamps)]
        to_map[: len(maps)] = [camera_at(np.zeros(3), seen @ axes.T * [[1], [1], [-1]]) for seen in maps]
        for index, lamp in enumerate(self.lights.lamps):
            toward, distance = lamp.seen_from(groom.centre)
            place = (*axes @ toward, 0) if lamp.is_distant else (*axes @ toward * distance / groom.radius, 1)
            softness = min(lamp.size / distance / (math.pi / 3), 1)
            color = np.maximum(lamp.color, 0) / distance**2 * scale * LAMP_WEIGHT
            lamps[:, index] = place, (*color, softness), (*axes @ lamp.axis, 0), (*lamp.cone, 0, 0)
        sky = np.c_[np.array(self.lights.sky) * scale, np.zeros(len(SKY))]
        hue = sky.mean(axis=0) / max(sky[:, :3].mean(axis=0) @ LUMA, 1e-12)
        values = sky.ravel() * SKY_WEIGHT / len(SKY), SCATTERED * hue, groom.style.gloss
        return [to_map, lamps.ravel(), *values]


def _reaching(lamp: Lamp, groom: Groom) -> Matrix:
    """The lamp's color at the groom; a spot counts if its cone touches any of it."""
    toward, distance = lamp.seen_from(groom.centre)
    angle = math.acos(np.clip(-toward @ lamp.axis, -1, 1)) - math.atan2(groom.radius, distance)
    share = np.clip((math.cos(max(angle, 0)) - lamp.cone[0]) / (lamp.cone[1] - lamp.cone[0]), 0, 1)
    return np.maximum(lamp.color, 0) * share / distance**2
