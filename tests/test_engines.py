from dataclasses import replace
from io import BytesIO

import bpy
import numpy as np
import pytest
from head_meshes import OLD_MAN
from PIL import Image
from scipy.ndimage import binary_dilation, binary_fill_holes, gaussian_filter

from hairlight.capture.meshes import add_mesh, plain_material
from hairlight.core.errors import HairlightError
from hairlight.core.pigment import COLORS
from hairlight.core.strands import Strands
from hairlight_dataset.engines import ENGINES, engine, open_engine, save_preview
from hairlight_dataset.engines.classes import CLASSES
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.head.irises import eyeball
from hairlight_dataset.head.landmarks import landmarks
from hairlight_dataset.samples import FOLDERS, Beard, Sample, Sitting
from hairlight_dataset.scene.parts import named_kind
from hairlight_dataset.scene.staging import draw_staging

SIZE = 128
BLACK, WHITE = (next(color for color in COLORS if color.name == name) for name in ("black", "white"))
PERSON = replace(draw_identity(0, 0), scalp_style="buzz", skin_tone=3.0)
SITTING = Sitting(PERSON, draw_staging(np.random.default_rng(1), []), 20.0, SIZE, 8)
FULL = Sample(SITTING, Beard("full", 1.0, 0), BLACK)
SAMPLES = {
    "black": FULL,
    "white": replace(FULL, color=WHITE),
    "goatee": replace(FULL, beard=Beard("goatee", 1.0, 0)),
    "shaven": replace(FULL, beard=None),
}


def opened(rendered):
    return {name: np.array(Image.open(BytesIO(file))).astype(int) for name, file in rendered.files.items()}


@pytest.fixture(scope="module")
def renders():
    engines = {name: open_engine(name, "cpu") for name in ENGINES}
    return {name: {key: engines[name].render(sample) for key, sample in SAMPLES.items()} for name in ENGINES}


@pytest.mark.parametrize("name", ENGINES)
def test_the_mask_is_where_the_beards_color_shows(renders, name):
    black, white = (opened(renders[name][key]) for key in ("black", "white"))
    assert set(black) == set(FOLDERS) and all(picture.shape[:2] == (SIZE, SIZE) for picture in black.values())
    assert np.array_equal(black["masks"], white["masks"]) and (black["masks"] > 127).mean() > 0.02
    change = (white["images"] - black["images"]).mean(axis=2)
    assert np.corrcoef(change.ravel(), black["masks"].ravel())[0, 1] > 0.85
    assert np.array_equal(black["classes"] == CLASSES["beard"], black["masks"] > 127)


@pytest.mark.parametrize("name", ENGINES)
def test_the_clean_frame_differs_by_the_beard_and_its_shadow_alone(renders, name):
    goatee, shaven = (opened(renders[name][key]) for key in ("goatee", "shaven"))
    assert np.array_equal(goatee["clean"], shaven["images"]) and np.array_equal(shaven["clean"], shaven["images"])
    assert not (shaven["masks"].any() or shaven["strokes"].any() or shaven["orientation"].any())
    change = np.abs(goatee["images"] - goatee["clean"]).max(axis=2)
    far = ~binary_dilation(goatee["masks"] > 0, iterations=SIZE // 8)
    assert change[goatee["masks"] > 200].mean() > 30 and not change[far & (goatee["classes"] == 0)].any()
    assert (goatee["depth"] <= shaven["depth"])[(goatee["masks"] > 200) & (shaven["depth"] > 0)].mean() > 0.97


def test_the_engines_agree_on_the_labels(renders):
    cycles, neural = (opened(renders[name]["black"]) for name in ENGINES)
    a, b = (gaussian_filter(labels["masks"] / 255, 1) for labels in (cycles, neural))
    both = (cycles["masks"] > 200) & (neural["masks"] > 200)
    assert np.minimum(a, b).sum() / np.maximum(a, b).sum() > 0.8
    # One gives the mean depth of a pixel's strands, and the other that of the nearest.
    assert 0 < np.median((cycles["depth"] - neural["depth"])[both]) < 150


def test_the_camera_landmarks_depth_and_classes_fit_together(renders):
    facts, labels = renders["cycles"]["shaven"].facts, opened(renders["cycles"]["shaven"])
    seen = (np.c_[facts["landmarks_3d"], np.ones(68)] @ np.transpose(facts["world_to_camera"]))[:, :3]
    pixels = (seen @ np.transpose(facts["camera_matrix"]))[:, :2] / seen[:, 2:]
    assert np.abs(pixels - facts["landmarks"]).max() < 0.05
    x, y = pixels.astype(int).T
    inner = [27, 28, 29, 48, 51, 54, 57]
    assert np.abs(labels["depth"][y, x] / 1e4 - seen[:, 2])[inner].max() < 0.008
    assert facts["landmarks_visible"][14] and not facts["landmarks_visible"][0]  # it sees the head's left

    def class_among(*numbers):
        x, y = pixels[list(numbers)].mean(axis=0).astype(int)
        return labels["classes"][y, x]

    found = class_among(29), class_among(43, 44, 46, 47), class_among(57, 66), class_among(13, 35)
    assert found == tuple(CLASSES[name] for name in ("nose", "left eye", "lower lip", "skin"))
    assert {0, CLASSES["hair"], CLASSES["neck"], CLASSES["clothing"]} <= set(labels["classes"].flat)
    assert np.array_equal(labels["depth"] == 0, labels["classes"] == 0)


@pytest.mark.parametrize("name", ENGINES)
def test_orientation_and_strokes_follow_the_strands(monkeypatch, name):
    def bristles(head, _beard):
        """Parallel, slanting up to the right and toward the camera, before the mouth."""
        roots = landmarks(head)[66] + [-0.02, -0.04, -0.03] + np.random.default_rng(0).normal(0, 0.008, (900, 1, 3))
        points = roots + np.linspace(0, 1, 4)[:, None] * [0.04, -0.02, 0.025]
        return Strands(np.float32(points).reshape(-1, 3), np.full(900, 4, np.int32), np.full(3600, 1e-4, np.float32))

    monkeypatch.setattr(engine, "grow", bristles)
    rendered = open_engine(name, "cpu").render(replace(FULL, sitting=replace(SITTING, quality=2)))
    labels, facts = opened(rendered), rendered.facts
    ends = np.add(facts["landmarks_3d"][66], [[-0.02, -0.04, -0.03], [0.02, -0.06, -0.005]])
    seen = (np.c_[ends, np.ones(2)] @ np.transpose(facts["world_to_camera"]))[:, :3]
    right, down = np.diff(seen[:, :2] / seen[:, 2:], axis=0)[0]
    true = np.degrees(np.arctan2(-down, right))
    cosine, sine = labels["orientation"][labels["masks"] > 127][:, :2].mean(axis=0) - 127.5
    assert 15 < true < 75 and np.degrees(np.arctan2(sine, cosine)) / 2 == pytest.approx(true, abs=1.5)
    slope_y, slope_x = np.gradient(gaussian_filter(labels["strokes"][..., 3].astype(float), 0.7))
    along = np.degrees(np.arctan2(2 * (slope_x * slope_y).sum(), (slope_y**2 - slope_x**2).sum())) / 2
    assert along == pytest.approx(true, abs=10)


@pytest.mark.parametrize("name", ENGINES)
def test_a_sample_does_not_depend_on_those_before_it(renders, name):
    assert open_engine(name, "cpu").render(SAMPLES["goatee"]) == renders[name]["goatee"]


def test_sparse_hair_has_whole_labels():
    person = replace(PERSON, scalp_style="crew")
    sitting = replace(SITTING, identity=person, yaw=90.0, size=320, quality=1)
    labels = opened(open_engine("neural", "cpu").render(Sample(sitting, Beard("stubble", 0.6, 0), BLACK)))
    directions = labels["orientation"][labels["masks"] > 0][:, :2] / 127.5 - 1
    assert (np.hypot(*directions.T) > 0.3).mean() > 0.9, "also in the soft rims of the strands"
    hair = labels["classes"] == CLASSES["hair"]
    assert hair.mean() > 0.03 and hair.sum() > 0.98 * binary_fill_holes(hair).sum()


def test_the_parts_of_the_users_character_get_their_classes(scene, tmp_path):
    head, atlas = make_head(OLD_MAN), plain_material("Atlas", (0.5, 0.3, 0.2), 0.5, 0.5)
    x, y, z = head.vertices[head.quads].mean(axis=1).T
    body = add_mesh("Character", head.vertices, head.quads, atlas).data
    body.materials.append(plain_material("M_Shirt", (0, 0, 1), 0.5, 0.5))
    body.materials.append(None)
    body.polygons.foreach_set("material_index", np.select([z < -0.19, x > 0.05], [1, 2]))
    add_mesh("BobHair_01", head.vertices + 0.006 * head.normals, head.quads[(z > 0.06) & (y > -0.1)], atlas)
    for side in (1, -1):
        add_mesh("Sphere", head.eye_centre * [side, 1, 1] + head.eye_radius * eyeball()[0], eyeball()[1], atlas)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "own.blend"), copy=True)

    sitting = replace(SITTING, size=256, quality=1, head_file=tmp_path / "own.blend")
    rendered = open_engine("cycles", "cpu").render(Sample(sitting, None, BLACK))

    classes, marks = opened(rendered)["classes"], np.array(rendered.facts["landmarks"])
    for name, numbers in (("right eye", [37, 38, 40, 41]), ("left eye", [43, 44, 46, 47]), ("skin", [13, 13, 13, 35])):
        column, row = marks[numbers].mean(axis=0).astype(int)
        assert CLASSES[name] in classes[row - 1 : row + 2, column]
    assert (classes == CLASSES["hair"]).mean() > 0.02 and classes[-10, 128] == CLASSES["clothing"]
    assert not any(item.type == "CURVES" for item in bpy.context.scene.objects), "it has hair of its own"


def test_parts_are_known_by_whole_words():
    names = {"CC_Base_EyeBrows": "brow", "eye.L": "eye", "Eyelashes": "eye", "UpperTeeth": "inner mouth"}
    names |= {"HAIR02": "hair", "sunglasses": "glasses", "Chair": None, "Brown Beard": None, "GEO-body": "skin"}
    assert {name: named_kind(name) for name in names} == names


def test_a_preview_holds_the_samples_scene(tmp_path):
    save_preview(FULL, tmp_path / "é.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "é.blend"))
    assert bpy.context.scene.camera and len(bpy.data.objects["Beard"].data.curves) > 1000
    assert [path.name for path in tmp_path.iterdir()] == ["é.blend"]


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(HairlightError, match="cuda:7 is not available"):
        open_engine("cycles", "cuda:7")
