import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from portraits import portrait

from hairlight.cli import main
from hairlight.core.errors import HairlightError
from hairlight.training.augmenting import cut_view, dye, vary_camera
from hairlight.training.examples import Wants, draw, load_examples

PHOTO, HAIR = portrait(160)
MASK = HAIR * np.uint8(255)


@pytest.fixture
def save(tmp_path):
    def save(name, pixels):
        (path := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pixels) if isinstance(pixels, bytes) else Image.fromarray(pixels).save(path)

    return save


@pytest.fixture
def load(tmp_path):
    def labeller(photo):
        hair = (photo.rgb[..., 2] < 120) * np.uint8(255)
        return hair, 0 * hair

    def load(trusts_masks=True):
        said = []
        examples = load_examples(
            [tmp_path / "data"], Wants(160, trusts_masks), tmp_path / "cache", labeller, said.append
        )
        return examples, "\n".join(said)

    return load


def test_a_plain_folder_is_labelled_and_its_bad_photos_are_counted(save, load):
    save("trip/good.png", PHOTO.rgb)
    save("blurred.png", cv2.GaussianBlur(PHOTO.rgb, (0, 0), 4))
    save("wall.jpg", np.full((99, 99, 3), 200, np.uint8))
    save("broken.jpg", b"\xff\xd8\xff")
    save("._good.png", b"a resource fork")
    (example,), said = load()
    assert example.source.name == "good.png" and ((example.pixels()[..., 3] > 0) == HAIR).mean() > 0.99
    assert "broken.jpg" in said and "Using 1 of 4" in said
    assert all(f"1 {fault}" in said for fault in ("unreadable", "with blurred hair", "with tiny hair"))


@pytest.mark.parametrize(
    "mask", [MASK, HAIR, MASK // 255, np.dstack([0 * PHOTO.rgb, MASK]), MASK.repeat(2, 0).repeat(2, 1)]
)
def test_masks_are_read_as_tools_save_them(save, load, mask):
    save("images/a.b.jpg", PHOTO.rgb)
    save("masks/a.b.png", mask)
    (example,), _ = load()
    assert example.labelled == (True, False) and np.array_equal(example.pixels()[..., 3], MASK)


def test_an_empty_mask_teaches_only_a_recipe_that_trusts_it_and_an_edited_one_is_read_again(save, load):
    for name, mask in (("a", 0 * MASK), ("b", MASK), ("c", MASK[:50])):
        save(f"images/{name}.png", PHOTO.rgb)
        save(f"masks/{name}.png", mask)
    assert len(load()[0]) == 2 and "c.png: it has not the shape" in load()[1] and len(load(False)[0]) == 1
    save("masks/a.png", MASK)
    assert len(load(False)[0]) == 2


def test_the_generators_masks_are_beards(save, load):
    beard = np.flipud(MASK) & ~MASK
    save("metadata.jsonl", b"{}")
    save("images/0.png", PHOTO.rgb)
    save("masks/0.png", beard)
    save("classes/0.png", np.select([HAIR, beard > 0], [13, 14], 1).astype(np.uint8))
    (example,), _ = load()
    assert example.labelled == (True, True) and np.array_equal(example.pixels()[..., 3:], np.dstack([MASK, beard]))


def test_a_folder_states_its_classes_and_weight(save, load):
    save("a.png", PHOTO.rgb)
    save("barbe/a.png", MASK)
    save("labels.toml", 'beard = "barbe"\r\nweight = 3\r\n'.encode("utf-16"))
    (example,), _ = load()
    assert (example.labelled, example.weight) == ((False, True), 3) and np.array_equal(example.pixels()[..., 4], MASK)
    drawn = draw([example, type(example)(example.source, (), 1, example.decoded)], np.random.default_rng(0), 1000)
    assert drawn.count(example) == pytest.approx(750, abs=50)


STATEMENTS = {
    b"hat = 'x'": "hat is none",
    b"hair = 'x'": "no folder x",
    b"weight = nan": "weight",
    b"version = 2": "version",
}


@pytest.mark.parametrize(("text", "cause"), [*STATEMENTS.items(), (b"# caf\xe9", "UTF-8")])
def test_a_bad_statement_is_refused(save, load, text, cause):
    save("labels.toml", text)
    with pytest.raises(HairlightError, match=rf"labels\.toml: .*{cause}"):
        load()


def test_a_folder_without_hair_is_refused_before_training(save, tmp_path, capsys):
    save("wall.png", np.full((200, 200, 3), 180, np.uint8))
    assert main(["train", "segmenter", "--data", str(tmp_path / "data"), "-o", str(tmp_path / "run")]) == 1
    assert "no usable hair" in capsys.readouterr().err and not list(tmp_path.rglob("*.safetensors"))


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.floats(0.8, 3))
def test_a_views_mask_stays_on_its_hair(seed, scale):
    random = np.random.default_rng(seed)
    red = np.dstack([MASK, 0 * MASK, 0 * MASK, MASK, 0 * MASK])[:120]
    rgb, masks = cut_view(red, random, 96, scale)
    assert np.abs(rgb[..., 0].astype(int) - rgb[..., 1] - masks[..., 0]).max() <= 2 and not masks[..., 1].any()
    varied = vary_camera(dye(rgb, masks[..., 0].copy(), random), random)
    assert (varied.shape, varied.dtype) == (rgb.shape, np.uint8)
