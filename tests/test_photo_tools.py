"""The Image Editor's masks, recoloring and hairstyles, in the installed add-on with a real backend."""

import bpy
import numpy as np
import pytest
from PIL import Image
from test_addon import Artist

STYLES = ("straight", "wavy", "curly", "kinky", "braids", "dreadlocks", "short")


@pytest.fixture
def editor(addon, photo, tmp_path):
    """Presses a button with an image in the editor, waits, and gives the image that was made, if any."""
    artist = Artist(addon)
    Image.open(photo).convert("RGB").resize((256, 256)).save(tmp_path / "portrait.png")
    Image.new("RGB", (200, 150), "teal").save(tmp_path / "wall.png")
    for name in ("portrait.png", "wall.png"):
        bpy.data.images.load(str(tmp_path / name))

    def press(operator, image, **options):
        before = set(bpy.data.images), set(bpy.data.objects)
        with bpy.context.temp_override(edit_image=image):
            assert operator(**options) == {"FINISHED"}
        assert (set(bpy.data.images), set(bpy.data.objects)) == before, "the operator does not wait"
        artist.until(lambda: not artist.session.errands and not artist.session.references.pending())
        return next((new for new in set(bpy.data.images) - before[0] if new.hairlight.original), None)

    return press


def pixels(image):
    return np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))[..., :3] * 255


def test_masks_and_colors_are_new_images(editor, addon):
    photo, wall, chosen = *bpy.data.images, bpy.context.scene.hairlight_recolor
    before, progress = pixels(photo), addon.photo_tools.results.Progress
    mask = editor(bpy.ops.hairlight.make_mask, photo)
    matte = pixels(mask)[..., 0]
    assert mask.name == "portrait hair mask" and mask.packed_file and mask.colorspace_settings.is_data
    assert 0.05 < (matte > 240).mean() < 0.7

    chosen.color = 0.2, 0.3, 0.6
    blue = editor(bpy.ops.hairlight.recolor, mask)
    assert pixels(blue)[matte > 240].mean(axis=0) == pytest.approx((51, 76, 153), abs=6)
    assert np.array_equal(pixels(blue)[matte == 0], before[matte == 0])
    assert np.array_equal(pixels(editor(bpy.ops.hairlight.recolor, blue)), pixels(blue)), "changes do not pile up"
    assert np.array_equal(pixels(photo), before) and not photo.is_dirty

    chosen.target = "PHOTO"
    with pytest.raises(RuntimeError, match="Choose a photo"):
        editor(bpy.ops.hairlight.recolor, photo)
    chosen.reference = wall
    assert editor(bpy.ops.hairlight.recolor, photo) is None and progress.error == "No hair was found in wall.png."
    chosen.reference = photo
    copper = pixels(editor(bpy.ops.hairlight.recolor, blue))[matte > 240]
    assert copper.mean(axis=0) == pytest.approx(before[matte > 240].mean(axis=0), abs=14) and not progress.error

    chosen.part = "beard"
    assert editor(bpy.ops.hairlight.make_mask, wall) is None and progress.error == "No beard was found in wall.png."
    with bpy.context.temp_override(edit_image=blue):
        assert addon.photo_tools.recoloring.RecolorImage.photo(None, bpy.context) == blue, "it keeps the new hair"


def test_a_groom_has_the_photos_style_and_look(editor, addon, tmp_path):
    photo, wall = bpy.data.images
    grooms = {addon.photo_tools.hairstyles.GROOMS.get(style, style) for style in STYLES}
    assert len(grooms) == 7 and grooms <= {name for name, *_ in addon.catalog.SCALP_ITEMS}
    assert editor(bpy.ops.hairlight.recognize, photo) is None
    scores = {score.name: score.value for score in photo.hairlight_photo.scores}
    assert set(scores) == set(STYLES) and sum(scores.values()) == pytest.approx(1, abs=1e-3)
    assert next(iter(scores)) == max(scores, key=scores.get) in {"straight", "wavy", "curly"}
    assert editor(bpy.ops.hairlight.mark_braids, photo).size[:] == (256, 256)

    editor(bpy.ops.hairlight.groom_from_photo, wall)
    assert not bpy.data.objects and addon.photo_tools.results.Progress.error == "No hair was found in wall.png."
    editor(bpy.ops.hairlight.groom_from_photo, photo)
    hair = bpy.context.active_object
    assert len(hair.data.curves) > 1000 and hair.parent.name == "Head" and bpy.context.scene.hairlight.preview
    style = addon.capture.settings.stored_style(bpy.context.scene, hair)
    assert style.color.look.name == "portrait" and not bpy.context.scene.hairlight.look.data

    editor(bpy.ops.hairlight.groom_from_file, None, filepath=str(tmp_path / "portrait.png"))
    second = bpy.context.active_object
    assert second != hair and second.parent == hair.parent and second.hairlight.look.photo == photo
