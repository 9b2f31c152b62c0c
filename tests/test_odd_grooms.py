"""Grooms as they come out of broken exports and simulations, through the add-on and a real backend."""

from dataclasses import replace

import bpy
import numpy as np
import scenes
from test_addon import artist, mean_color  # noqa: F401
from views import looking

from hairlight.core.strands import Strands, concatenate

# ruff: noqa: F811

SIZE = 128, 128


def strand(*points, radius=0.0004):
    points = np.float32(points).reshape(-1, 3)
    return Strands(points, np.int32([len(points)]), np.full(len(points), radius, np.float32))


def test_odd_grooms_give_the_picture_of_a_sound_one_or_none(artist):
    def shown(strands, scale=(1, 1, 1), **view):
        bpy.data.batch_remove(list(bpy.data.objects))
        scenes.add_head().scale = scenes.add_hair(strands).scale = scale
        unit = abs(scale[1])
        artist.view = looking(**({"target": (0, 0, 0), "half": 0.2 * unit, "distance": 0.6 * unit} | view), size=SIZE)
        picture = artist.picture()
        assert not artist.viewport.error
        assert picture is None or np.isfinite(artist.viewport.card.corners).all()
        return picture

    def assert_alike(picture):
        assert np.allclose(mean_color(picture), mean_color(sound), atol=4)
        assert abs(int(picture[..., 3].sum()) / int(sound[..., 3].sum()) - 1) < 0.03

    bob = scenes.bob()
    sound = shown(bob)
    for scale in ((1e-3,) * 3, (1e3,) * 3, (-1, 1, 1)):
        assert_alike(shown(bob, scale))
    flaws = [
        strand(0, 0, 0.15),
        strand(0, 0, 0.1, np.nan, 0, 0.2),
        strand(0, 0, 0.1, 0, np.inf, 0.2),
        strand(*[0, 0, 0.1] * 3),
        strand(0, 0, 0.1, 0, 0, 0.101, radius=np.nan),
        strand(0, 0, 0.1, 0, 0, 0.101, radius=np.inf),
        strand(0, 0, 0.1, 0, 0, 0.101, radius=-1),
    ]
    for flaw in flaws:
        assert_alike(shown(concatenate([bob, flaw])))
    for far in (100, 1e30):  # a simulation has thrown a point away
        assert_alike(shown(concatenate([bob, strand(0, 0, 0.1, 0.3 * far, -far, 0.1 * far)])))

    assert shown(bob, target=(0, 0.1, 0), half=0.012, distance=0.012)[..., 3].mean() > 100
    assert shown(bob, (1, 1, 0), backward=(0, 0, 1)) is not None
    assert shown(strand(*[0, 0, 0.15] * 3)) is None
    assert shown(bob, (np.nan, 1, 1)) is None
    for nothing in (replace(bob, points=bob.points * np.nan), strand(0, 0, 0.15)):
        assert shown(nothing) is None and artist.session.scene_error

    bpy.data.objects["Hair"].data = bpy.data.hair_curves.new("Empty")
    assert artist.picture() is None and artist.session.scene_error
