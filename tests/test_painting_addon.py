"""Painting in the installed add-on, with a real backend. Tests stand in for the timers and the mouse."""

import time
from dataclasses import replace

import bpy
import numpy as np
import pytest
from PIL import ExifTags, Image

from hairlight.core.sketch import Anchor, Sketch, load_sketch

SKIN = (214, 170, 146)
SIZE = (160, 200)


class Artist:
    def __init__(self, addon, area):
        self.addon, self.painting, self.space = addon, addon.painting, area.spaces.active

    @property
    def easel(self):
        return self.painting.studio.easels[self.space.image.session_uid]

    @property
    def stored(self):
        return self.space.image.hairlight_sketch

    def show(self, image):
        self.space.image = image
        bpy.ops.hairlight.start_painting()
        picture = self.picture()
        assert not self.easel.status
        return picture

    def open(self, path):
        return self.show(bpy.data.images.load(str(path)))

    def picture(self):
        deadline = time.monotonic() + 200
        self.painting.studio.watch()
        while self.easel.is_waiting or self.easel.tasks:
            assert time.monotonic() < deadline
            time.sleep(0.005)
            self.addon.live.tick()
            self.painting.studio.watch()
        return self.easel.picture and self.easel.picture.pixels.copy()

    def mask(self, top=120):
        sketch = self.easel.sketch()
        mask = np.zeros(sketch.mask_shape)
        mask[top : top + 40, 40:120] = 1
        self.painting.stored.store_sketch(self.space.image, sketch.with_mask(mask))
        return self.picture()


@pytest.fixture
def artist(addon):
    window = bpy.context.window_manager.windows[0]
    area = max(window.screen.areas, key=lambda area: area.width * area.height)
    area.type = "IMAGE_EDITOR"
    with bpy.context.temp_override(window=window, area=area):
        yield Artist(addon, area)


@pytest.fixture
def plain(tmp_path):
    Image.new("RGB", SIZE, SKIN).save(tmp_path / "顔 1.png")
    return tmp_path / "顔 1.png"


def refusal(operator, **options):
    with pytest.raises(RuntimeError) as error:
        operator(**options)
    return str(error.value)


def test_sliders_files_and_exports(artist, plain, tmp_path):
    saved, bare = plain.read_bytes(), artist.open(plain)
    bpy.ops.hairlight.export_painting(filepath=str(tmp_path / "nothing.png"))
    artist.picture()
    assert "mask is empty" in artist.easel.status and not (tmp_path / "nothing.png").exists()

    artist.stored.color = 0.1, 0.08, 0.06
    first = artist.mask()
    assert first[130:150, 60:100, :3].mean() < 100 and np.array_equal(first[:80], bare[:80])
    for name, value in {"length": 3, "density": 0.2, "curl": 1, "gray": 0.6, "seed": 4, "kind": "scalp"}.items():
        before = getattr(artist.stored, name)
        setattr(artist.stored, name, value)
        assert not np.array_equal(artist.picture(), first), name
        setattr(artist.stored, name, before)
    assert np.array_equal(artist.picture(), first)

    bpy.ops.hairlight.save_sketch(filepath=str(tmp_path / "sketch"))
    for name, is_layer in (("picture", False), ("layer", True)):
        bpy.ops.hairlight.export_painting(filepath=str(tmp_path / f"{name}.png"), is_layer=is_layer)
    artist.picture()
    assert np.array_equal(Image.open(tmp_path / "picture.png"), first[..., :3])
    laid = Image.alpha_composite(Image.fromarray(bare), Image.open(tmp_path / "layer.png"))
    assert np.abs(np.asarray(laid, int) - first).max() <= 1
    assert load_sketch(tmp_path / "sketch.json").mask[140, 80] == 255

    bpy.ops.hairlight.clear_sketch(part="ALL")
    assert np.array_equal(artist.picture(), bare)
    bpy.ops.hairlight.open_sketch(filepath=str(tmp_path / "sketch.json"))
    assert np.array_equal(artist.picture(), first)

    Sketch((90, 90), Anchor(9, 9, 30)).save(tmp_path / "other.json")
    assert "90 x 90" in refusal(bpy.ops.hairlight.open_sketch, filepath=str(tmp_path / "other.json"))
    assert "not UTF-8 or UTF-16 text" in refusal(bpy.ops.hairlight.open_sketch, filepath=str(plain))
    assert "input" in refusal(bpy.ops.hairlight.export_painting, filepath=str(plain))
    bpy.ops.hairlight.fit_beard(style="full")
    assert np.array_equal(artist.picture(), first) and "No face" in artist.easel.status
    assert plain.read_bytes() == saved and not artist.space.image.is_dirty

    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    assert "Object Mode" in refusal(bpy.ops.hairlight.clear_sketch, part="ALL")


def test_the_newest_sketch_wins_and_a_restart_loses_nothing(artist, plain, monkeypatch):
    artist.open(plain)
    first, backend, sent = artist.mask(), artist.addon.live.session.backend, []
    send = backend.send
    monkeypatch.setattr(backend, "send", lambda request, on_reply: (sent.append(request), send(request, on_reply)))

    for seed in (1, 2, 3, 0):
        artist.stored.seed = seed
        artist.painting.studio.watch()
    assert np.array_equal(artist.picture(), first)
    assert [(request.sketch.seed, request.photo.file) for request in sent] == [(1, None), (0, None)]

    bpy.ops.hairlight.restart_backend()
    moved = artist.mask(top=20)
    assert (moved[120:, :, :3] == SKIN).all() and not (moved[:60, :, :3] == SKIN).all()

    backend.process.kill()
    artist.mask()
    assert np.array_equal(artist.picture(), first) and not artist.easel.status


def test_images_of_every_kind(artist, plain, tmp_path):
    def is_skin(pixels):
        return pixels.shape == (200, 160, 4) and np.abs(pixels[100, 80, :3] - np.array(SKIN)).max() <= 2

    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 8
    Image.new("RGB", SIZE[::-1], SKIN).save(tmp_path / "turned.jpg", exif=exif)
    packed = bpy.data.images.load(str(tmp_path / "turned.jpg"))
    packed.pack()
    (tmp_path / "turned.jpg").unlink()
    assert is_skin(artist.show(packed))

    bpy.context.scene.view_settings.exposure = 2
    deep = bpy.data.images.new("deep", *SIZE, float_buffer=True)
    deep.pixels = [*artist.addon.core.color.to_linear(np.divide(SKIN, 255)), 1] * (160 * 200)
    deep.save(filepath=str(tmp_path / "deep.exr"))
    assert is_skin(artist.open(tmp_path / "deep.exr"))

    edited = bpy.data.images.load(str(plain))
    edited.pixels[:4] = 0, 1, 0, 1
    assert artist.show(edited)[-1, 0].tolist() == [0, 255, 0, 255] and edited.is_dirty

    # Two images of one file share the backend's canvas, but not their sketches.
    artist.open(plain)
    one, painted = artist.space.image, artist.mask()
    assert (artist.open(plain)[..., :3] == SKIN).all()
    artist.mask(top=10)
    assert np.array_equal(artist.show(one), painted)

    Image.new("RGB", (50, 50)).save(plain)
    artist.picture()
    assert "160 x 200" in artist.easel.status
    plain.unlink()
    artist.picture()
    assert "Cannot read" in artist.easel.status


def test_fit_extract_and_recolor(artist, photo):
    bare = artist.open(photo)
    artist.stored.color = 0.08, 0.06, 0.05

    bpy.ops.hairlight.fit_beard(style="full")
    bearded, fitted = artist.picture(), artist.easel.sketch()
    solid = fitted.mask > 230
    assert solid.sum() > 500 and bearded[solid][:, :3].mean() < 0.7 * bare[solid][:, :3].mean()
    assert np.nonzero(solid)[0].mean() > fitted.anchor.y and artist.stored.length == pytest.approx(fitted.length)

    shades = {}
    for source in ("RESULT", "PHOTO"):
        bpy.ops.hairlight.extract_strokes(source=source)
        artist.picture()
        shades[source] = artist.easel.sketch().strokes.colors[:, :3].mean()
    assert shades["RESULT"] < 0.7 * shades["PHOTO"]

    bpy.ops.hairlight.mask_own_hair()
    artist.picture()
    assert artist.stored.kind == "scalp" and artist.stored.color.r > artist.stored.color.b + 0.1
    bpy.context.window_manager.hairlight_brush.color = 0.1, 0.2, 0.6
    bpy.ops.hairlight.use_brush_color()
    red, _, blue, _ = artist.picture()[artist.easel.sketch().mask > 230].mean(0)
    assert blue > red + 30


def test_group_photos_and_the_reference(artist, plain):
    artist.open(plain)
    easel, faces = artist.easel, [Anchor(40, 100, 60), Anchor(130, 100, 40)]
    easel.opened = replace(easel.opened, faces=faces)

    assert [easel.sketch_at(place).anchor for place in ((30, 120), (125, 110))] == faces
    artist.mask()
    assert easel.sketch_at((125, 110)) is easel.sketch()

    photo, artist.stored.reference = artist.space.image, bpy.data.images.new("reference", 40, 30)
    bpy.ops.hairlight.show_reference()
    assert artist.picture().shape == (30, 40, 4)
    bpy.ops.hairlight.show_reference()
    artist.picture()
    assert artist.space.image == photo and artist.easel is easel


def test_pen_pressure(addon):
    brush, tools = bpy.context.window_manager.hairlight_brush, addon.painting.tools.TOOLS
    brush.radius, brush.strength = 40, 0.5

    assert addon.painting.brushes.pressed(tools["comb"], 0.5) == (40, 0.25)
    brush.pressure_radius, brush.pressure_strength = True, False
    assert addon.painting.brushes.pressed(tools["comb"], 0.5) == (20, 0.5)


@pytest.mark.parametrize("zoom", [3, 0.5, 0.25, 0.05])
def test_tiles_cover_what_is_seen_and_follow_a_patch(addon, zoom):
    tiles = addon.painting.tiles.Tiles(np.full((1301, 1099, 4), 90, np.uint8))
    seen = np.array([(-50, -50), (2000, 2000)])
    before = tiles.cards(seen, zoom)

    tiles.patch((0, 0), np.full((64, 64, 4), 200, np.uint8))

    after = tiles.cards(seen, zoom)
    assert sum(np.ptp(card.corners, axis=0)[:2].prod() for card in after) == pytest.approx(1301 * 1099, rel=1e-3)
    assert after[0].pixels[0, 0, 0] == 200 and after[-1].pixels[-1, -1, 0] == 90
    assert after[1:] == before[1:]
    assert len(tiles.cards(np.array([(10, 10), (20, 20)]), zoom)) == 1


def test_an_export_outlasts_its_file_and_the_add_on(artist, addon, plain, tmp_path, monkeypatch, capsys):
    session = addon.live.session
    artist.open(plain)
    painted = artist.mask()
    with monkeypatch.context() as patch:
        patch.setattr(addon.session, "EXPORT_SECONDS", 0)
        bpy.ops.hairlight.export_painting(filepath=str(tmp_path / "late.png"))
        session.finish_exports()
    assert "Saving late.png failed: Hairlight was closed" in capsys.readouterr().err

    (tmp_path / "folder.png").mkdir()
    for name in ("folder", "kept"):
        bpy.ops.hairlight.export_painting(filepath=str(tmp_path / f"{name}.png"))
    bpy.data.images.remove(artist.space.image)
    addon.live._after_load()
    monkeypatch.setattr(addon.session, "EXPORT_SECONDS", 300)
    bpy.ops.preferences.addon_disable(module=addon.__name__)
    assert np.array_equal(Image.open(tmp_path / "kept.png"), painted[..., :3])
    assert "Saving folder.png failed: Cannot write" in capsys.readouterr().err
