"""Create Lights and Bake to Material, checked against small Cycles renders."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes

from hairlight.capture import baking, probe, settings
from hairlight.capture.hair_material import ABSORPTION_SCALE, EUMELANIN, as_melanin
from hairlight.capture.lamp_rig import create_lights
from hairlight.capture.lighting import Lighting
from hairlight.core.color import to_linear
from hairlight.core.errors import HairlightError
from hairlight.core.lights import FRONT_VIEW, KeyLight
from hairlight.core.look import BLACK, load_look
from hairlight.core.strands import Strands
from hairlight.core.view import facing

SIDE = 24
DATA = ("objects", "scenes", "cameras", "lights", "materials", "node_groups", "collections", "worlds")


def curtain(count=60, left=-0.1, right=0.1):
    """A wall of upright strands, with their roots at the top, that fills the camera's view."""
    x, z = np.meshgrid(np.linspace(left, right, count), np.linspace(0.1, -0.1, 6), indexing="ij")
    points = np.dstack([x, np.arange(count)[:, None] % 3 * 0.004 + 0 * z, z]).reshape(-1, 3).astype(np.float32)
    return Strands(points, np.full(count, 6, np.int32), np.full(len(points), (right - left) / count, np.float32))


def add_camera(scene):
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location, scene.camera.rotation_euler = (0, -1, 0), (np.pi / 2, 0, 0)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 0.19
    scene.render.threads_mode, scene.render.threads = "FIXED", 1


@pytest.fixture
def studio(scene, monkeypatch):
    monkeypatch.setattr(probe, "SIDE", 16)
    add_camera(scene)
    scene.view_settings.view_transform = "Standard"
    settings.register()
    yield scene
    settings.unregister()


def snapshot():
    return baking.read_hair(bpy.context.evaluated_depsgraph_get())[0]


def light(axes=FRONT_VIEW):
    return create_lights(bpy.context.scene, snapshot(), snapshot().styles[0], axes)


def bake():
    return baking.bake(bpy.context.evaluated_depsgraph_get(), FRONT_VIEW)


def wear(owner, name):
    """Returns the look's mean color."""
    owner.hairlight.look.data = load_look(name).to_json()
    return np.exp(load_look(name).codes.tones).mean(axis=0) - BLACK


def saved_render(folder):
    bpy.data.images["Render Result"].save_render(str(folder / "render.png"), scene=bpy.context.scene)
    image = bpy.data.images.load(str(folder / "render.png"))
    pixels = np.array(image.pixels).reshape(*image.size, 4)[::-1]
    bpy.data.images.remove(image)
    return pixels


def render(folder):
    scene = bpy.context.scene
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.cycles.samples, scene.cycles.use_denoising = 32, False
    bpy.ops.render.render()
    return saved_render(folder)


def mean_color(pixels):
    return pixels[pixels[..., 3] > 0.5][:, :3].mean(axis=0)


def census():
    return {name: sorted(getattr(bpy.data, name).keys()) for name in DATA}


def direction_of(name):
    bpy.context.view_layer.update()
    return np.array(bpy.data.objects[name].matrix_world)[:3, 2]


@pytest.mark.parametrize("scale", [1, 50])
def test_the_lamps_aim_from_the_photos_side_with_a_brightness_of_one(studio, scale):
    scenes.add_hair(location=(1, 2, 3)).scale = (scale,) * 3
    studio.hairlight.light, axes = "scene", facing((1, -1, 0.3))
    light(axes)
    (groom,), lights = snapshot().grooms, snapshot().lights
    key = KeyLight.of(groom.style, axes)
    toward, distance = min(lights.lamps, key=lambda lamp: -np.dot(lamp.axis, -key.direction)).seen_from(groom.centre)
    assert toward == pytest.approx(key.direction, abs=1e-4) and distance == pytest.approx(8 * groom.radius, rel=1e-3)
    assert direction_of("Hairlight Key") == pytest.approx(key.direction, abs=1e-4)
    assert Lighting.of(groom, lights, axes).brightness == pytest.approx(1, rel=1e-3)


def test_the_lamps_follow_the_camera_in_camera_mode_only(studio):
    scenes.add_hair()
    style = snapshot().styles[0]
    light(facing((1, 1, 1)))
    studio.camera.rotation_euler.z = np.pi / 2
    turned = facing((1, 0, 0))
    assert direction_of("Hairlight Key") == pytest.approx(KeyLight.of(style, turned).direction, abs=1e-4)
    studio.hairlight.light = "world"
    light(turned)
    fixed = KeyLight.of(replace(style, light="world"), turned).direction
    assert direction_of("Hairlight Key") == pytest.approx(fixed, abs=1e-4)


def test_lighting_again_adds_nothing_and_spares_the_artists_lamps(studio):
    scenes.add_hair()
    collection = light()
    own = bpy.data.objects["Hairlight Key"].copy()
    own.data, own.location = own.data.copy(), (1, 2, 3)
    own.data.energy = 123
    collection.objects.link(own)
    before, was = census(), direction_of("Hairlight Key")
    bpy.data.objects["Hairlight Key"].name = "Renamed"
    collection.objects.unlink(bpy.data.objects["Hairlight Fill"])
    studio.hairlight.turn = 1
    assert light() == collection and direction_of("Renamed") @ was < 0.9
    bpy.data.objects["Renamed"].name = "Hairlight Key"
    assert census() == before and len(collection.objects) == 4
    assert own.data.energy == 123 and tuple(own.location) == (1, 2, 3)


@pytest.mark.parametrize(("look", "transform"), [("black", "Standard"), ("cherry", "Standard"), ("platinum", "AgX")])
def test_cycles_shows_the_looks_color(studio, tmp_path, look, transform):
    scenes.add_hair(curtain())
    wanted, studio.view_settings.view_transform = wear(studio, look), transform
    light()
    (baked,) = bake()
    assert baked.miss < 0.01 and baked.materials[0].name == f"Hairlight {look}"
    assert mean_color(render(tmp_path)) == pytest.approx(wanted, abs=0.03)


def test_in_scene_mode_the_lamps_tint_and_dim_the_hair(studio, tmp_path):
    scenes.add_hair(curtain())
    wanted, studio.hairlight.light = wear(studio, "silver"), "scene"
    light()
    for lamp in bpy.data.lights:
        lamp.color = 0.5, 0.25, 0.1
    bake()
    assert mean_color(render(tmp_path)) == pytest.approx(wanted * np.array([0.5, 0.25, 0.1]) ** 0.4545, abs=0.03)


def test_brown_is_melanin_and_blue_is_not():
    melanin, redness, tint = as_melanin(np.exp(-np.sqrt(0.2 * EUMELANIN) * ABSORPTION_SCALE))
    assert (melanin, redness, *tint) == pytest.approx((1 - np.exp(-0.2), 0, 1, 1, 1), abs=1e-6)
    assert as_melanin(np.array([0.02, 0.05, 0.6])) is None


def test_dyes_and_gloss_carry_over(studio, tmp_path):
    hair, styled = scenes.add_hair(curtain()), studio.hairlight
    styled.root, styled.tip, streak = (0.15, 0.2, 0.5), (0.7, 0.6, 0.4), np.array([0.2, 0.5, 0.25])
    styled.root_amount = styled.tip_amount = 1
    styled.gloss = 0
    dyes = np.outer(np.arange(60) >= 40, (*to_linear(streak), 1))
    hair.data.attributes.new("hairlight_color", "FLOAT_COLOR", "CURVE").data.foreach_set("color", dyes.ravel())
    light()
    (baked,) = bake()
    pixels = render(tmp_path)
    for part, dye in ((pixels[:2, :12], styled.root), (pixels[-3:, :12], styled.tip), (pixels[:, 19:], streak)):
        assert mean_color(part) == pytest.approx(np.array(dye), abs=0.07)
    shader = next(node for node in baked.materials[0].node_tree.nodes if node.type == "BSDF_HAIR_PRINCIPLED")
    assert shader.inputs["Roughness"].default_value == pytest.approx(0.55)


def test_each_style_gets_a_material_and_the_old_one_stays_in_the_file(studio, tmp_path):
    left, right = scenes.add_hair(curtain(30, -0.1, 0)), scenes.add_legacy_curve(curtain(30, 0, 0.1), bevel=0.003)
    left.data.materials.append(bpy.data.materials.new("Old"))
    right.hairlight.use_own_look = True
    wanted = wear(studio, "copper"), wear(right, "indigo")
    light()
    assert len(bake()) == 2
    pixels = render(tmp_path)
    assert np.array([mean_color(pixels[:, :11]), mean_color(pixels[:, 13:])]) == pytest.approx(
        np.array(wanted), abs=0.04
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    assert sorted(bpy.data.materials.keys()) == ["Hairlight copper", "Hairlight indigo", "Old"]


@pytest.mark.parametrize("has_skin", [False, True])
def test_particles_get_a_slot_of_their_own(studio, has_skin):
    emitter = scenes.add_head()
    particles, skin = scenes.add_particle_hair(emitter), bpy.data.materials.new("Skin") if has_skin else None
    particles.radius_scale = 0.006
    if skin:
        emitter.data.materials.append(skin)
    light()
    for _ in range(2):
        (baked,) = bake()
        assert list(emitter.data.materials) == [skin, *baked.materials] and particles.material == 2
        assert baked.miss < 0.02


def test_hair_that_cycles_does_not_render_is_named(studio):
    scenes.add_legacy_curve(curtain(), bevel=0)
    light()
    with pytest.raises(HairlightError, match="Cycles shows none of the hair of Legacy"):
        bake()


def test_instanced_hair_takes_its_instancers_look(studio, tmp_path):
    instancer = scenes.instance([scenes.add_hair(curtain())], (0, 0.2, 0))
    instancer.hairlight.use_own_look, wanted = True, wear(instancer, "indigo")
    light()
    bake()
    assert mean_color(render(tmp_path)) == pytest.approx(wanted, abs=0.03)


def test_nodes_that_set_a_material_are_overruled(studio, tmp_path):
    hair, wanted = scenes.add_hair(curtain()), wear(studio, "rose")
    _, (setter,) = scenes.add_nodes(hair, "GeometryNodeSetMaterial")
    setter.inputs["Material"].default_value = bpy.data.materials.new("Old")
    light()
    bake()
    bake()
    assert len(hair.modifiers) == 2
    assert mean_color(render(tmp_path)) == pytest.approx(wanted, abs=0.03)


@pytest.mark.parametrize("slot", [0, 2])
def test_a_bake_leaves_the_settings_and_the_render_result(studio, tmp_path, slot):
    scenes.add_hair(curtain())
    light()
    picture, before = render(tmp_path), census()
    slots = bpy.data.images["Render Result"].render_slots
    studio.render.engine, slots.active_index = "BLENDER_WORKBENCH", slot
    bake()
    assert census() == before | {"materials": ["Hairlight chestnut"]} and bpy.data.images.keys() == ["Render Result"]
    assert (studio.render.engine, studio.render.resolution_x, studio.cycles.samples) == ("BLENDER_WORKBENCH", SIDE, 32)
    assert slots.active_index == slot
    slots.active_index = 0
    assert np.array_equal(saved_render(tmp_path), picture)


def test_a_bake_in_the_dark_says_so_and_changes_nothing(studio):
    hair, emitter = scenes.add_hair(curtain()), scenes.add_head(radius=0.01)
    particles, old = scenes.add_particle_hair(emitter), bpy.data.materials.new("Old")
    hair.data.materials.append(old)
    before = census()
    with pytest.raises(HairlightError, match="No light reaches the hair"):
        bake()
    assert census() == before and list(hair.data.materials) == [old] and not old.use_fake_user
    assert particles.material == 1 and not emitter.material_slots


def test_the_operators_work_while_the_preview_hides_the_hair(addon):
    scene = bpy.context.scene
    add_camera(scene)
    for operator in (bpy.ops.hairlight.create_lights, bpy.ops.hairlight.bake_material):
        with pytest.raises(RuntimeError, match="This scene has no visible hair"):
            operator()
    hair, depsgraph = scenes.add_hair(curtain()), bpy.context.evaluated_depsgraph_get()
    for operator in (bpy.ops.hairlight.create_lights, bpy.ops.hairlight.bake_material):
        layer = addon.live.session.layers[addon.session.layer_key(depsgraph)] = addon.session.Layer()
        layer.read(bpy.context.evaluated_depsgraph_get(), None)
        assert hair.evaluated_get(depsgraph).hide_viewport
        assert operator() == {"FINISHED"}
    assert hair.active_material.name == "Hairlight chestnut" and len(bpy.data.lights) == 2
