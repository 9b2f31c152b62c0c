"""Slots, controls and lights, from a real scene through to the picture."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes
from hypothesis import given
from hypothesis import strategies as st
from views import looking, placed

from hairlight.capture.drawing import StrandCamera
from hairlight.capture.scene import SceneReader
from hairlight.core.errors import HairlightError
from hairlight.core.look import BLACK, built_in_looks, load_look
from hairlight.core.style import Slot, Style
from hairlight.core.view import Box
from hairlight.stills.shot import stored_settings

LOOKS = {name: load_look(name) for name in built_in_looks()}
BEHIND = looking((0, 1, 0))  # the picture's left is +X


def lit_from(x, name="caramel"):
    codes = replace(LOOKS[name].codes, light=np.float32([x, 0.3, 0.4, 0.3, 0.3]), layout=np.zeros((5, 5), np.float32))
    return Style.of(replace(LOOKS[name], codes=codes))


@pytest.fixture
def picture(gpu_context, scene, engine):
    def render(style, view=BEHIND, **changes):
        snapshot = SceneReader(lambda _: replace(style, **changes)).read(bpy.context.evaluated_depsgraph_get())
        frames = StrandCamera().capture(snapshot, view)
        return placed(*engine.render([(frame, groom.style) for groom, frame in frames]), view).astype(float)

    with stored_settings():
        scenes.add_head()
        scenes.add_hair(scenes.bob(3000))
        yield render


def color(pixels):
    return pixels[pixels[..., 3] > 200][:, :3].mean(axis=0)


def left_over_right(pixels):
    return color(pixels[:, :110]).mean() / color(pixels[:, 146:]).mean()


def add_lamp(kind, energy, location, tint=(1, 1, 1)):
    bpy.ops.object.light_add(type=kind, location=location)
    lamp = bpy.context.object
    lamp.rotation_euler = lamp.location.to_track_quat("Z", "Y").to_euler()
    lamp.data.energy, lamp.data.color = energy, tint
    return lamp


@pytest.mark.parametrize("name", LOOKS)
def test_a_style_of_one_look_is_that_look(name):
    assert np.allclose(Style.of(LOOKS[name]).codes().tones, LOOKS[name].codes.tones, atol=1e-4)


@given(*[st.sampled_from(list(LOOKS.values()))] * 3, st.floats(0, 1), st.floats(0, 3), st.floats(0, 3))
def test_only_the_color_slot_sets_the_mean_color(first, second, other, blend, gloss, contrast):
    plain = Style(*[Slot(first, second, blend)] * 3)
    mixed = replace(plain, lighting=Slot(other), structure=Slot(other), gloss=gloss, contrast=contrast)
    assert np.allclose(*(np.exp(style.codes().tones).mean(axis=0) for style in (plain, mixed)), atol=1e-4)
    assert np.array_equal(mixed.codes().light, other.codes.light)


def test_a_blend_runs_from_one_look_to_the_other():
    tints = [Style(*[Slot(LOOKS["black"], LOOKS["platinum"], share)] * 3).codes().tint for share in (0, 0.5, 1)]
    assert np.allclose(tints[::2], [LOOKS["black"].codes.tint, LOOKS["platinum"].codes.tint], atol=1e-4)
    assert np.allclose(tints[1], np.mean(tints[::2], axis=0), atol=0.02)


def test_a_seed_always_draws_the_same_look_and_seeds_differ():
    def drawn(seed, name):
        return replace(Style.of(LOOKS[name]), surprise=1, seed=seed).codes()

    assert np.allclose(drawn(5, "black").tones, drawn(5, "rose").tones, atol=1e-4)
    assert np.std([np.exp(drawn(seed, "black").tint) - BLACK for seed in range(20)], axis=0).min() > 0.08
    # A .blend stores only the seed.
    assert drawn(1, "black").color[:2] == pytest.approx([1.1619, 0.5194], abs=1e-4)


@pytest.mark.parametrize("change", [{"gloss": -1}, {"exposure": math.nan}, {"light": "sun"}, {"tip": (2, 0, 0, 1)}])
def test_a_value_out_of_range_is_named(change):
    with pytest.raises(HairlightError, match=r"^The .* is not"):
        replace(Style.of(LOOKS["black"]), **change)


def test_swatch_exposure_contrast_and_gloss(picture):
    style = Style.of(LOOKS["caramel"])
    plain = picture(style)
    assert np.allclose(color(picture(style, swatch=(0.2, 0.4, 0.3, 1))), np.array([0.2, 0.4, 0.3]) * 255, atol=4)
    assert np.allclose(color(picture(style, exposure=-1)), color(plain) * 0.5 ** (1 / 2.2), atol=3)
    hair = plain[..., 3] > 200
    assert picture(style, contrast=0.5)[hair, 1].std() < 0.65 * plain[hair, 1].std()
    assert (
        np.quantile(picture(style, gloss=2.5)[hair, 1], 0.97) > np.quantile(picture(style, gloss=0)[hair, 1], 0.97) + 15
    )


def test_roots_and_tips_take_their_colors(picture):
    dyed = picture(Style.of(LOOKS["silver"]), root=(0.6, 0.1, 0.1, 1), tip=(0.1, 0.1, 0.6, 1))
    (top_red, _, top_blue), (low_red, _, low_blue) = color(dyed[:60]), color(dyed[185:])
    assert top_red > 2 * top_blue and low_blue > 2 * low_red


@pytest.mark.parametrize("kind", ["FLOAT_COLOR", "BYTE_COLOR"])
def test_a_color_attribute_dyes_its_strands_alone(picture, kind):
    style, strands = replace(Style.of(LOOKS["black"]), contrast=0.1), scenes.bob(3000)
    plain = picture(style)
    colors = np.outer(strands.points[strands.starts + 4, 0] > 0.03, (0.2, 0.2, 0.2, 1))
    bpy.data.objects["Hair"].data.attributes.new("hairlight_color", kind, "CURVE").data.foreach_set(
        "color", colors.ravel()
    )
    streaked = picture(style)
    assert color(streaked[:, :90]) == pytest.approx([124] * 3, abs=10)
    assert np.abs(streaked[:, 140:] - plain[:, 140:])[plain[:, 140:, 3] > 0].max() <= 1


def test_the_photos_light_falls_from_its_side_and_can_be_turned(picture):
    assert left_over_right(picture(lit_from(-0.85))) > 1.3
    assert left_over_right(picture(lit_from(0.85))) < 1 / 1.3
    assert left_over_right(picture(lit_from(-0.85), turn=130)) < 1 / 1.3


def test_a_light_fixed_to_the_world_stays_when_the_view_turns(picture):
    """Left in the front view is right from behind."""
    assert left_over_right(picture(lit_from(-0.85), light="world")) < 1 / 1.3


@pytest.mark.parametrize(("kind", "energy"), [("SUN", 3), ("POINT", 150), ("SPOT", 150), ("AREA", 40)])
def test_scene_lamps_give_their_side_color_and_strength(picture, kind, energy):
    style, lamp = Style.of(LOOKS["silver"]), add_lamp(kind, energy, (1.6, 1.1, 0.4), (1, 0.2, 0.1))
    lit = picture(style, light="scene")
    assert left_over_right(lit) > 1.3 and color(lit)[0] > 2 * color(lit)[2] and 90 < color(lit)[0] < 220
    lamp.data.energy /= 8
    assert color(picture(style, light="scene"))[1] == pytest.approx(color(lit)[1] / 8 ** (1 / 2.2), rel=0.1)


def test_meshes_shadow_the_hair_and_a_spot_lights_its_cone_alone(picture):
    style, lamp = Style.of(LOOKS["silver"]), add_lamp("SPOT", 150, (0, 2, 0))
    lit = picture(style, light="scene")
    lamp.data.spot_size = 0.05
    spot = picture(style, light="scene")
    assert color(spot[100:130, 113:143]).mean() > 2 * color(spot[180:]).mean()
    lamp.data.spot_size, lamp.location = 1, (0, 2, 0.6)
    lamp.rotation_euler = lamp.location.to_track_quat("Z", "Y").to_euler()
    scenes.add_head((0, 1, 0.3), 0.2)
    assert color(picture(style, looking((0, 1, 0), distance=0.6), light="scene")).mean() < 0.55 * color(lit).mean()


def test_the_world_lights_the_hair(picture, scene):
    style = Style.of(LOOKS["silver"])
    assert color(picture(style, light="scene")).max() < 1
    scene.world = bpy.data.worlds.new("World")
    scene.world.use_nodes = True
    tree = scene.world.node_tree
    tree.nodes["Background"].inputs["Color"].default_value = 0.1, 0.3, 1, 1
    red, _, blue = color(picture(style, light="scene"))
    assert blue > 2 * red > 30

    texture, pixels = tree.nodes.new("ShaderNodeTexEnvironment"), np.zeros((32, 64, 4), np.float32)
    pixels[:, 24:40] = 4  # the middle of the image lies toward +X
    texture.image = bpy.data.images.new("Sky", 64, 32, float_buffer=True)
    texture.image.pixels.foreach_set(pixels.ravel())
    tree.links.new(texture.outputs[0], tree.nodes["Background"].inputs["Color"])
    assert left_over_right(picture(style, light="scene")) > 1.3


def test_colors_hold_when_hair_leaves_the_frame_or_the_view_zooms(picture):
    style, view = Style.of(LOOKS["copper"]), looking(size=(384, 384), distance=0.8)
    whole = picture(style, view)
    assert np.array_equal(picture(style, view), whole)
    for box in (Box(0, 0, 384, 128), Box(192, 224, 96, 96)):
        assert np.allclose(color(picture(style, view.cropped(box))), color(whole[box.slices]), atol=6)
        assert color(picture(style, view.cropped(box, 3))) == pytest.approx(color(whole[box.slices]), abs=7)
    thumbnail = picture(style, replace(view, width=96, height=96))
    assert np.allclose(color(thumbnail[:48]), color(whole[:192]), atol=6)
