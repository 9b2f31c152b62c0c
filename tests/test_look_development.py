"""The gallery, corrected regions, snapshots, Relight and the style's controls, in the installed add-on."""

import bpy
import numpy as np
import pytest
from conftest import ADDON
from PIL import Image
from portraits import portrait
from test_addon import BALD, artist, drawn_by_blender, mean_color  # noqa: F401
from views import looking

# ruff: noqa: F811


def shown(artist):
    """What the viewport draws once all is rendered: each picture and its span."""
    cards = []

    def is_done():
        cards[:] = artist.session.cards(1, bpy.context.evaluated_depsgraph_get(), artist.view)
        held = [viewport for wipe in artist.session.wipes.values() for viewport in wipe.held.values()]
        return cards and all(viewport.is_settled for viewport in (artist.viewport, *held))

    artist.until(is_done)
    return [(card.pixels, span) for card, span in cards]


def test_the_gallery_lists_saved_looks_past_a_damaged_file(addon, tmp_path):
    bpy.context.preferences.addons[ADDON].preferences.library = str(tmp_path)
    (tmp_path / "cut.json").write_text('{"format": "hairl')
    (tmp_path / "folder.json").mkdir()
    library, look = addon.library.library, bpy.context.scene.hairlight.look
    assert library.entries()[int(look.choice) - 1].label == "Chestnut"
    bpy.ops.hairlight.use_built_in_look(name="rose")
    look.data = mine = look.data.replace('"rose"', '"mine"')
    bpy.ops.hairlight.save_look(filepath=str(tmp_path / "My look.json"))
    labels = [entry.label for entry in library.entries()]
    assert (len(labels), labels[0], labels[-1]) == (13, "Black", "My look")
    assert library.problems() == ["Cannot read cut.json: it is not a Hairlight look, or is cut short."]

    look.choice = "1"
    assert '"name": "black"' in look.data
    bpy.ops.hairlight.use_gallery_look(filepath=str(tmp_path / "My look.json"), source="color.second")
    second = bpy.context.scene.hairlight.color.second
    assert (second.data, second.choice) == (mine, "13")
    bpy.context.preferences.addons[ADDON].preferences.library = str(tmp_path / "unplugged")
    assert len(library.entries()) == 12 and second.choice == "0"


def test_a_marked_region_gives_the_look_where_no_hair_was_found(artist, addon, tmp_path):
    flag = np.zeros((200, 300, 3), np.uint8)
    flag[:, :150], flag[:, 150:] = (40, 60, 200), (40, 170, 60)
    Image.fromarray(flag).save(tmp_path / "flag.png")
    bpy.ops.hairlight.open_photo(filepath=str(tmp_path / "flag.png"), source="color.first")
    artist.until(lambda: not artist.session.references.pending())
    source = bpy.context.scene.hairlight.color.first
    photo, replies = source.refused_photo, []
    assert source.photo is None and photo.name == "flag.png"
    artist.session.errands.add(
        addon.core.photo_messages.FindHair(photo.name, addon.images.photo_bytes(photo)), replies.append
    )
    artist.until(lambda: replies)
    canvas = addon.region_canvas.RegionCanvas(replies[0].photo, replies[0].region, None)
    assert np.array_equal(canvas.photo[..., :3], flag) and canvas.correction is None

    def apply():
        addon.images.store_region(photo, canvas.correction)
        source.photo = photo
        artist.until(lambda: not artist.session.references.pending())
        return artist.color()

    canvas.stroke((70, 50), (70, 150), 45, True)
    assert canvas.region.sum() == pytest.approx(90 * 100 + np.pi * 45**2, rel=0.01)
    assert apply() == pytest.approx((40, 60, 200), abs=25) and source.refused_photo is None
    canvas.fill(False)
    canvas.stroke((220, 50), (220, 150), 45, True)
    green = apply()
    assert green == pytest.approx((40, 170, 60), abs=25)
    canvas.checkpoint()
    canvas.stroke((220, 0), (220, 130), 60, False)
    assert np.array_equal(apply(), green)
    assert artist.session.references.error == "The region marked in flag.png is too small to take a look from."
    canvas.undo()
    apply()

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert np.array_equal(addon.images.stored_region(bpy.data.images["flag.png"]), canvas.region)
    assert not artist.session.references.pending() and np.array_equal(Image.open(tmp_path / "flag.png"), flag)


def test_snapshots_follow_the_view_and_outlive_the_session(artist, tmp_path):
    stored = bpy.context.scene.hairlight
    bpy.ops.hairlight.use_built_in_look(name="indigo")
    stored.exposure = 1
    artist.view = looking((1, 0, 0))
    from_the_side = artist.picture()
    artist.view = looking()
    indigo = artist.picture()
    bpy.ops.hairlight.hold_snapshot()
    bpy.ops.hairlight.use_built_in_look(name="copper")
    bpy.data.objects["Hair"].scale, stored.exposure = (1.2, 1.2, 1.2), 0
    stored.wipe, stored.wipe_position = True, 0.25
    (left, left_span), (right, right_span) = shown(artist)
    assert (left_span, right_span) == ((0, 0.25), (0.25, 1))
    assert np.array_equal(left, indigo) and mean_color(right)[0] > 2 * mean_color(right)[2]
    artist.view = looking((1, 0, 0))
    assert np.array_equal(shown(artist)[0][0], from_the_side)

    stored.wipe_right = "BLENDER"
    assert len(shown(artist)) == 1 and drawn_by_blender() > 1.2 * BALD.expected
    stored.wipe_right = "LIVE"
    assert len(shown(artist)) == 2 and drawn_by_blender() == BALD

    bpy.data.objects["Hair"].scale = 1, 1, 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert np.array_equal(shown(artist)[0][0], from_the_side)
    bpy.ops.hairlight.restore_snapshot(index=0)
    assert np.array_equal(artist.picture(), from_the_side)
    bpy.ops.hairlight.remove_snapshot(index=0)
    assert bpy.context.scene.hairlight.wipe_left == "BLENDER"


def test_relight_makes_a_new_image(artist, addon, tmp_path):
    photo, hair = portrait()
    Image.fromarray(photo.rgb).save(tmp_path / "portrait.png")
    bpy.context.scene.hairlight.preview = False
    image = bpy.data.images.load(str(tmp_path / "portrait.png"))
    addon.images.store_region(image, hair)
    bpy.ops.hairlight.use_built_in_look(name="indigo", source="relight.color.first")
    with bpy.context.temp_override(edit_image=image):
        bpy.ops.hairlight.relight()
    assert len(bpy.data.images) == 1, "the operator does not wait"
    artist.until(lambda: not artist.session.errands)
    result = bpy.data.images["portrait relit"]
    before, after = (np.reshape(each.pixels[:], (320, 320, 4))[::-1, :, :3] * 255 for each in (image, result))
    assert np.allclose(before, photo.rgb) and not image.is_dirty and result.packed_file
    red, _, blue = after[hair].mean(axis=0)
    assert blue > 1.5 * red and np.array_equal(after[:20], before[:20])

    artist.session.backend.process.kill()
    with bpy.context.temp_override(edit_image=result):
        bpy.ops.hairlight.relight()
    artist.until(lambda: not artist.session.errands)
    assert not addon.relighting.Progress.error and len(bpy.data.images) == 3, "the restarted backend did it"


def test_every_control_follows_its_keyframes_and_undo(artist):
    scene, artist.view = bpy.context.scene, looking(size=(96, 96))
    bpy.ops.hairlight.use_built_in_look(name="indigo", source="color.second")
    first = artist.picture()
    amounts = dict.fromkeys(("color.blend", "swatch_amount", "root_amount", "tip_amount", "surprise"), 1)
    controls = amounts | {"exposure": 1, "gloss": 3, "contrast": 2, "turn": 1, "tilt": -1, "light": "scene"}
    for frame, (path, value) in enumerate(controls.items(), 2):
        parent, _, name = f"hairlight.{path}".rpartition(".")
        owner = scene.path_resolve(parent)
        rest = getattr(owner, name)
        for offset, keyed in ((-1, rest), (0, value), (1, rest)):
            setattr(owner, name, keyed)
            assert owner.keyframe_insert(name, frame=frame + offset)
    for frame, path in enumerate(controls, 2):
        scene.frame_set(frame)
        picture = artist.picture()
        assert picture.shape != first.shape or np.abs(picture.astype(int) - first).mean() > 0.5, path
    scene.frame_set(1)
    assert np.array_equal(artist.picture(), first)

    scene.animation_data_clear()
    edits = (
        lambda: setattr(bpy.context.scene.hairlight, "exposure", 2),
        lambda: setattr(bpy.context.scene.hairlight.look, "choice", "1"),
        bpy.ops.hairlight.surprise_me,
    )
    for edit in edits:
        bpy.ops.ed.undo_push()
        edit()
        bpy.ops.ed.undo_push()
        assert not np.array_equal(artist.picture(), first)
        bpy.ops.ed.undo()
        assert np.array_equal(artist.picture(), first)
    bpy.ops.wm.read_homefile(use_empty=True)  # bpy does not free its undo steps at exit


def test_looks_are_saved_outside_the_extensions_folder_and_still_found_in_it(addon):
    folders = addon.preferences.user_folder("looks"), addon.preferences.library_folder()
    assert not folders[1].is_relative_to(folders[0].parent)
    paths = [folder / "mine.json" for folder in folders]
    try:
        for path in paths:
            bpy.ops.hairlight.save_look(filepath=str(path))
        assert [entry.path for entry in addon.library.library.entries()[-2:]] == paths
    finally:
        for path in paths:
            path.unlink(missing_ok=True)
        addon.library.library.note_change()
