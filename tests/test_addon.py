"""The installed add-on on the bpy wheel, with a real backend. Tests stand in for the timer and the viewport."""

import os
import signal
import time

import bpy
import gpu
import numpy as np
import psutil
import pytest
import scenes
from conftest import ADDON
from mathutils import Matrix
from PIL import Image
from views import SIDE, looking

BALD = pytest.approx(np.pi * (0.1 * SIDE / 0.36) ** 2, rel=0.03)  # the pixels of the head alone


class Artist:
    def __init__(self, addon):
        self.live, self.session, self.view = addon.live, addon.live.session, looking()
        self.viewport = None

    def step(self):
        self.live.tick()
        self.viewport = self.session.view(1, bpy.context.evaluated_depsgraph_get(), self.view)

    def until(self, condition):
        deadline = time.monotonic() + 120
        self.step()
        while not condition():
            assert time.monotonic() < deadline, self.session.backend.status
            time.sleep(0.005)
            self.step()

    def picture(self):
        self.until(lambda: self.viewport and self.viewport.is_settled and not self.session.backend.is_busy)
        return self.viewport.card and self.viewport.card.pixels

    def color(self):
        return mean_color(self.picture())

    def pick(self, path):
        bpy.ops.hairlight.open_photo(filepath=str(path))
        self.until(lambda: not self.session.references.pending())


def mean_color(pixels):
    return pixels[pixels[..., 3] > 200][:, :3].mean(axis=0)


def drawn_by_blender():
    """The pixels that Blender's own viewport fills."""
    area = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D")
    space, view, target = area.spaces[0], looking(), gpu.types.GPUOffScreen(SIDE, SIDE)
    space.overlay.show_overlays = False
    bpy.context.evaluated_depsgraph_get()
    matrices = Matrix(view.to_camera.tolist()), Matrix(view.projection.tolist())
    target.draw_view3d(
        bpy.context.scene, bpy.context.view_layer, space, area.regions[-1], *matrices, draw_background=False
    )
    pixels = target.texture_color.read()
    pixels.dimensions = SIDE * SIDE * 4
    return np.count_nonzero(np.array(pixels)[3::4] > 127)


@pytest.fixture
def artist(addon):
    scenes.add_head()
    scenes.add_hair()
    bpy.context.scene.hairlight.preview = True
    return Artist(addon)


def test_a_photo_colors_the_hair_and_the_look_outlives_it_in_the_blend(artist, photo, tmp_path):
    bpy.ops.hairlight.use_built_in_look(name="indigo")
    red, _, blue = artist.color()
    assert blue > 1.5 * red
    copy = tmp_path / "référence 髪.png"
    copy.write_bytes(photo.read_bytes())
    artist.pick(copy)
    copper = artist.picture()
    assert mean_color(copper)[0] > 2 * mean_color(copper)[2]

    bpy.context.scene.hairlight.stage = "gray"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    copy.unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert np.ptp(artist.color()) == 0
    bpy.context.scene.hairlight.stage = "final"
    assert np.array_equal(artist.picture(), copper)


def test_an_idle_scene_sends_nothing_and_every_edit_shows(artist):
    hair, scene = bpy.data.objects["Hair"], bpy.context.scene
    _, (move,) = scenes.add_nodes(hair, "GeometryNodeTransform")
    hair.keyframe_insert("location", frame=1)
    hair.location.z = 0.03
    hair.keyframe_insert("location", frame=10)
    scene.frame_set(1)
    last, frames = artist.picture(), artist.viewport.frames
    hair.select_set(True)
    scene.cursor.location.x = 1
    for _ in range(20):
        artist.step()
        assert not artist.session.backend.is_busy
    assert artist.viewport.frames == frames

    def comb():
        hair.data.attributes["position"].data.foreach_set("vector", scenes.bob().points.ravel() * 1.05)
        hair.data.update_tag()

    edits = [
        comb,
        lambda: setattr(move.inputs["Rotation"], "default_value", (0, 0, 1)),
        lambda: scene.frame_set(5),
        lambda: setattr(bpy.data.objects["Sphere"], "scale", (1.3, 1.3, 1.3)),
        lambda: setattr(artist, "view", looking((1, 1, 0), distance=1)),
        *(
            lambda stage=stage: setattr(scene.hairlight, "stage", stage)
            for stage in ("strands", "edges", "orientation")
        ),
    ]
    for edit in edits:
        edit()
        assert not np.array_equal(artist.picture(), last)
        last = artist.picture()


def test_the_newest_view_wins(artist):
    first, frames = artist.picture(), artist.viewport.frames
    os.kill(artist.session.backend.process.pid, signal.SIGSTOP)
    for turn in range(10):  # none of these may wait for the frozen backend
        artist.view = looking((turn + 1, 1, 0))
        artist.step()
    artist.view = looking()
    os.kill(artist.session.backend.process.pid, signal.SIGCONT)
    assert np.array_equal(artist.picture(), first) and artist.viewport.frames <= frames + 3


def test_each_groom_can_have_its_own_look(artist):
    other = bpy.context.view_layer.objects.active = scenes.add_hair(name="Other", location=(0.3, 0, 0))
    other.hairlight.use_own_look = True
    bpy.ops.hairlight.use_built_in_look(name="indigo")
    bpy.context.view_layer.objects.active = None
    bpy.ops.hairlight.use_built_in_look(name="copper")
    artist.view = looking(target=(0.15, 0, 0), size=(512, 256))
    left, right = map(mean_color, np.array_split(artist.picture(), 2, axis=1))
    assert left[2] > left[0] and right[0] > right[2]


def test_blenders_own_hair_is_hidden_but_never_in_the_file(artist, tmp_path):
    emitter = bpy.data.objects["Sphere"]
    scenes.add_particle_hair(emitter)
    artist.picture()
    bpy.context.scene.frame_set(2)
    with_particles = artist.picture()
    assert drawn_by_blender() == BALD
    assert emitter.modifiers[0].show_viewport and bpy.data.objects["Hair"].visible_get()

    emitter.modifiers[0].show_viewport = False
    assert artist.picture()[..., 3].sum() < with_particles[..., 3].sum()
    bpy.data.objects["Hair"].hide_set(True)
    assert artist.picture() is None
    bpy.data.objects["Hair"].hide_set(False)
    assert artist.picture() is not None

    bpy.context.scene.hairlight.preview = False
    artist.step()
    assert drawn_by_blender() > 1.2 * BALD.expected


def test_problems_are_one_sentence_and_lose_nothing(artist, tmp_path):
    bpy.ops.hairlight.use_built_in_look(name="rose")
    before = artist.picture()
    Image.new("RGB", (400, 300), "teal").save(tmp_path / "wall.jpg")
    artist.pick(tmp_path / "wall.jpg")
    assert artist.session.problem(artist.viewport) == "No hair was found in wall.jpg."
    assert np.array_equal(artist.picture(), before) and bpy.context.scene.hairlight.look.photo is None

    bpy.ops.hairlight.use_built_in_look(name="rose")
    bpy.data.objects.remove(bpy.data.objects["Hair"])
    assert artist.picture() is None
    assert artist.session.problem(artist.viewport).startswith("This scene has no visible hair")


def test_blender_draws_its_own_hair_while_the_backend_restarts(artist):
    before = artist.picture()
    artist.session.backend.process.kill()
    artist.until(lambda: artist.session.backend.trouble)
    assert artist.viewport is None and drawn_by_blender() > 1.2 * BALD.expected
    bpy.ops.hairlight.restart_backend()
    assert np.array_equal(artist.picture(), before)


def test_a_backend_that_cannot_start_says_why(artist, program, tmp_path):
    preferences = bpy.context.preferences.addons[ADDON].preferences
    preferences.executable = str(tmp_path / "missing")
    artist.step()
    assert artist.session.backend.status == f"{tmp_path / 'missing'} is not a program."
    preferences.executable, preferences.device = str(program), "mps" if os.uname().sysname == "Linux" else "cuda"
    artist.until(lambda: artist.session.backend.failure)
    assert "is not available" in artist.session.backend.status
    preferences.device = "auto"


def test_packed_and_float_photos_give_the_look_of_the_file(artist, photo, tmp_path):
    artist.pick(photo)
    expected, slot = artist.color(), bpy.context.scene.hairlight.look
    packed = bpy.data.images.load(str(photo))
    packed.pack()
    packed.filepath_raw = str(tmp_path / "gone.png")
    linear = bpy.data.images.new("float", *packed.size, float_buffer=True)
    encoded = np.array(packed.pixels, np.float32)
    linear.pixels.foreach_set(np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92))
    for image in (packed, linear):
        bpy.ops.hairlight.use_built_in_look(name="black")
        slot.photo = image
        artist.until(lambda: not artist.session.references.pending())
        assert np.allclose(artist.color(), expected, atol=2)
    assert linear.source == "GENERATED" and linear.is_dirty and not linear.filepath


def test_a_look_goes_through_a_file(addon, tmp_path):
    bpy.ops.hairlight.use_built_in_look(name="silver")
    silver = bpy.context.scene.hairlight.look.data
    bpy.ops.hairlight.save_look(filepath=str(tmp_path / "mine.json"))
    bpy.ops.hairlight.use_built_in_look(name="black")
    bpy.ops.hairlight.open_look(filepath=str(tmp_path / "mine.json"))
    assert bpy.context.scene.hairlight.look.data == silver


def test_disabling_with_a_request_out_leaves_nothing_behind(artist):
    artist.picture()
    artist.view = looking((1, 0, 0))
    artist.step()
    process = psutil.Process(artist.session.backend.process.pid)
    bpy.ops.preferences.addon_disable(module=ADDON)
    process.wait(10)
    assert drawn_by_blender() > 1.2 * BALD.expected and not hasattr(bpy.types.Scene, "hairlight")
    assert not any(handler in getattr(bpy.app.handlers, name) for name, handler in artist.live.HANDLERS)
