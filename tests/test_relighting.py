"""Photo to photo."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from portraits import portrait
from scipy import ndimage

from hairlight.core.errors import HairlightError
from hairlight.core.look import load_look
from hairlight.core.style import Slot
from hairlight.photos import Photo
from hairlight.relighting import relight, relight_photo

PHOTO, HAIR = portrait()
DEPTH = ndimage.distance_transform_edt(HAIR) - ndimage.distance_transform_edt(~HAIR)


def relit(engine, photo=PHOTO, **changes):
    return np.asarray(relight_photo(engine, photo, lambda style: replace(style, **changes), HAIR)).astype(float)


def strands(pixels):
    gray = np.log(pixels[..., :3].mean(axis=2) + 15)
    return gray - ndimage.gaussian_filter(gray, 1.5)


def rightward(pixels):
    """How much brighter the right half of the hair is than the left."""
    left, right = (half[hair].mean() for half, hair in zip(np.hsplit(pixels, 2), np.hsplit(DEPTH > 3, 2), strict=True))
    return right / left


def test_its_own_style_changes_nothing(engine):
    assert np.abs(relit(engine) - PHOTO.rgb).max() <= 1


@pytest.mark.parametrize("name", ["golden", "black", "indigo"])
def test_a_color_reaches_the_edge_of_the_hair_and_no_farther(engine, name):
    look = load_look(name)
    result, wanted = relit(engine, color=Slot(look)), 255 * (np.exp(look.codes.tones).mean(axis=0) - 0.06)
    assert result[DEPTH > 3].mean(axis=0) == pytest.approx(wanted, abs=14)
    assert result[(DEPTH > 0) & (DEPTH < 3)].mean(axis=0) == pytest.approx(wanted, abs=22), "no fringe"
    assert np.abs(result - PHOTO.rgb)[(DEPTH < -1) & (DEPTH > -8)].mean() < 1, "no halo"
    assert np.array_equal(result[DEPTH < -16], PHOTO.rgb[DEPTH < -16])
    assert np.corrcoef(strands(result)[DEPTH > 6], strands(PHOTO.rgb)[DEPTH > 6])[0, 1] > 0.95


def test_the_light_follows_its_source_and_turns(engine):
    for side in (-1, 1):
        lit = portrait(slope=0.8 * side)[0]
        source = engine.look_of(lit, engine.find_hair(lit, HAIR))
        assert rightward(relit(engine, lighting=Slot(source))) ** side > 1.2
        assert rightward(relit(engine, turn=60 * side)) ** side > 1.2
    raised, lowered = (relit(engine, tilt=tilt).swapaxes(0, 1)[:, :130][HAIR.T[:, :130]] for tilt in (30, -70))
    assert raised.mean() > 1.15 * lowered.mean()


def test_a_large_photo_keeps_its_size_its_alpha_and_its_finest_strands(engine):
    photo, hair = portrait(1500)
    alpha = np.full(hair.shape, 255, np.uint8)
    alpha[:40] = 90
    result = relit(engine, Photo(photo.rgb, alpha, "large.png"), color=Slot(load_look("copper")))
    assert np.array_equal(result[..., 3], alpha)
    inner = ndimage.minimum_filter(hair, 41)
    assert np.corrcoef(strands(result)[inner], strands(photo.rgb)[inner])[0, 1] > 0.97
    assert strands(result)[inner].std() > 0.7 * strands(photo.rgb)[inner].std()


def test_a_photo_without_hair_is_named(tmp_path):
    Image.new("RGB", (400, 300), "teal").save(tmp_path / "wall.jpg")
    with pytest.raises(HairlightError, match=r"^No hair was found in wall\.jpg\.$"):
        relight(tmp_path / "wall.jpg", lambda style: style, "cpu")
