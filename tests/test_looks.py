import json
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hairlight import api
from hairlight.core.errors import HairlightError
from hairlight.core.look import Look, built_in_looks, load_look


def tint(look):
    return np.exp(look.codes.tint) - 0.06


def test_a_look_holds_the_hair_and_no_face(demo):
    look = api.look_from_photo(demo / "indigo.png", "cpu")
    assert np.allclose(tint(look), tint(load_look("indigo")), atol=0.03)
    swatch = np.array(Image.open(BytesIO(look.swatch))).astype(int)
    assert (swatch[..., 0] > swatch[..., 2] + 20).mean() < 0.002, "no skin, even under transparent pixels"


def test_a_small_head_in_a_wide_shot_is_found(photo, tmp_path):
    wide = Image.new("RGB", (4000, 2250), (82, 85, 91))
    wide.paste(Image.open(photo), (2900, 600))
    wide.save(tmp_path / "wide.jpg", quality=95)
    assert np.allclose(tint(api.look_from_photo(tmp_path / "wide.jpg")), tint(api.look_from_photo(photo)), atol=0.03)


@pytest.mark.parametrize(
    "picture",
    [
        Image.new("RGB", (300, 200), (90, 60, 30)),
        Image.new("RGBA", (300, 200)),
        Image.new("L", (1, 1)),
        Image.new("L", (5000, 2)),
        Image.linear_gradient("L"),
        Image.fromarray(np.random.default_rng(0).integers(0, 256, (400, 400, 3), np.uint8)),
    ],
)
def test_a_photo_with_no_hair_is_refused(picture, tmp_path):
    picture.save(tmp_path / "empty.png")
    with pytest.raises(HairlightError, match=r"^No hair was found in .*empty\.png\.$"):
        api.look_from_photo(tmp_path / "empty.png")


def test_a_translucent_photo_gives_a_sentence(photo, tmp_path):
    faint = Image.open(photo)
    faint.putalpha(120)
    faint.save(tmp_path / "faint.png")
    with pytest.raises(HairlightError, match=r"faint\.png"):
        api.look_from_photo(tmp_path / "faint.png")


def test_a_look_from_other_weights_is_encoded_again_from_its_swatch(engine):
    look = load_look("copper")
    foreign = replace(look, weights="other", codes=load_look("black").codes)
    assert np.allclose(engine.codes(foreign).color, look.codes.color, atol=0.02)


def test_a_version_1_look_opens_whole():
    path = Path(__file__).with_name("data") / "look-v1.json"
    assert json.loads(load_look(path).to_json()) == json.loads(path.read_text())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_look_opens_as_editors_save_it(encoding, tmp_path):
    look = replace(load_look("rose"), name="rosé 髪")
    text = json.dumps(json.loads(look.to_json()), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "mine.json").write_bytes(text.encode(encoding))
    assert load_look(tmp_path / "mine.json").to_json() == look.to_json()


def test_an_unknown_name_lists_the_built_in_looks():
    assert len(built_in_looks()) >= 12
    with pytest.raises(HairlightError, match=r"blond is neither a file nor .*platinum"):
        load_look("blond")


JUNK = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=5), st.lists, max_leaves=5)


@given(st.sampled_from(sorted(json.loads(load_look("black").to_json()))), JUNK)
def test_a_damaged_look_names_its_file_or_is_sound(key, junk):
    values = {**json.loads(load_look("black").to_json()), key: junk}
    try:
        look = Look.from_json(json.dumps(values), "mine.json")
    except HairlightError as error:
        assert str(error).startswith("Cannot read mine.json: ")
    else:
        assert all(np.isfinite(values).all() for values in look.codes.to_dict().values())
