import cv2
import numpy as np
import pytest
from calibrate_faces import SIZE, render_sitter
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from hairlight.core.errors import HairlightError
from hairlight.faces.finding import find_faces
from hairlight.faces.mouth import mouth_mask
from hairlight.faces.styling import fit_style
from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.head.landmarks import CHIN, NOSE_BASE, landmarks

FRAME = (SIZE, SIZE)


class Sitter:
    """Not one of those that the landmarks' places were taken from."""

    def __init__(self, number, yaw):
        self.rgb, self.head, self.project = render_sitter(number, yaw)
        self.marks = self.project(landmarks(self.head))
        self.mouth = self.marks[[62, 66]].mean(axis=0)
        (self.face,) = find_faces(self.rgb)
        self.millimeter = self.face.anchor.millimeter


@pytest.fixture(scope="module")
def frontal():
    return Sitter(100, 0)


@pytest.fixture(scope="module")
def turned():
    return Sitter(101, -35)


@pytest.fixture(params=["frontal", "turned"])
def sitter(request):
    return request.getfixturevalue(request.param)


def mouth_of(face):
    return np.array([face.anchor.x, face.anchor.y])


def test_a_face_is_found_where_it_is_and_its_width_ignores_yaw(sitter):
    assert np.linalg.norm(mouth_of(sitter.face) - sitter.mouth) < 4 * sitter.millimeter
    assert KDTree(sitter.marks[17:27]).query(sitter.face.brows)[0].mean() < 8 * sitter.millimeter
    pixels_per_metre = np.ptp(sitter.project(np.array([[0, 0.03, 0], [0, 0.03, 0.01]]))[:, 1]) * 100
    true_width = np.ptp(landmarks(sitter.head)[[0, 16], 0]) * pixels_per_metre
    assert sitter.face.width == pytest.approx(true_width, rel=0.13)


@pytest.mark.parametrize(
    ("size", "scale", "degrees"),
    [
        ((4000, 3000), 1.2, 0),
        ((40_000, 400), 1, 0),
        ((500, 500), 4, 0),
        ((320, 320), 1, 40),
        ((320, 320), 1, -90),
        ((320, 320), 1, 180),
        ((90, 120), 0.4, 0),
    ],
    ids=["wide shot", "panorama", "close-up", "tilted", "on its side", "upside down", "thumbnail"],
)
def test_a_face_is_found_at_any_size_and_tilt(frontal, size, scale, degrees):
    matrix = cv2.getRotationMatrix2D(frontal.mouth.tolist(), degrees, scale)
    place = np.multiply(size, (0.78, 0.3) if size[0] > 1000 else (0.5, 0.65))
    matrix[:, 2] += place - frontal.mouth
    (face,) = find_faces(cv2.warpAffine(frontal.rgb, matrix, size, borderValue=(150, 150, 150)))
    assert np.linalg.norm(mouth_of(face) - place) < 5 * face.anchor.millimeter
    assert face.width == pytest.approx(scale * frontal.face.width, rel=0.1)
    assert np.cos(face.anchor.roll + np.radians(degrees)) > 0.99


def test_the_largest_face_is_first(frontal, turned):
    small = np.pad(cv2.resize(frontal.rgb, (200, 200)), ((0, SIZE - 200), (0, 0), (0, 0)))
    assert [face.anchor.x > 200 for face in find_faces(np.hstack([small, turned.rgb]))] == [True, False]


def test_the_back_of_a_head_has_no_face():
    assert find_faces(render_sitter(100, 180)[0]) == []


@settings(max_examples=15)
@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 256))
def test_noise_of_any_size_has_no_face(width, height, levels):
    assert find_faces(np.random.default_rng(0).integers(levels, size=(height, width, 3), dtype=np.uint8)) == []


def test_the_mouth_mask_covers_the_lips_alone(sitter):
    mask = mouth_mask(sitter.face, FRAME)
    x, y = sitter.marks.astype(int).T
    assert mask[y[[62, 66]], x[[62, 66]]].min() > 0.9 and mask[y[17:48], x[17:48]].max() < 0.1
    part = mouth_mask(sitter.face, (400, 400), (60, 100, 260, 300))
    assert part.sum() / 4 == pytest.approx(mask.sum(), rel=0.1)


@pytest.mark.parametrize("name", ["full", "long", "handlebar"])
def test_a_fitted_style_lies_where_the_grown_beard_does(sitter, name):
    sketch = fit_style(sitter.face, name, FRAME)
    beard = grow_beard(sitter.head, BEARDS[name], 0)
    hair, masked = sitter.project(beard.points), np.argwhere(sketch.mask > 128)[:, ::-1] + 0.5
    assert np.percentile(KDTree(hair).query(masked)[0], 95) < 4 * sitter.millimeter
    # Hair that the head hides is in `hair` too, so only the outline is compared this way.
    outlines = [np.percentile(points, [0.2, 99.8], axis=0) for points in (hair, masked)]
    assert np.abs(outlines[0] - outlines[1]).max() < 14 * sitter.millimeter

    points, directions, _, _ = sketch.strokes.samples(2)
    if name == "handlebar":
        assert (np.sign(points[:, 0] - sitter.marks[NOSE_BASE, 0]) * directions[:, 0]).mean() > 0.3
    else:
        assert directions[points[:, 1] > sitter.marks[CHIN, 1], 1].mean() > 0.85


def test_every_style_fits_and_keeps_off_the_lips_and_nose(turned):
    lips = mouth_mask(turned.face, FRAME) > 0.95
    for name, style in BEARDS.items():
        sketch = fit_style(turned.face, name, FRAME)
        assert sketch.mask.max() > 128 and len(sketch.strokes) and sketch.curl == style.curl, name
        assert sketch.mask[lips].max() < 16 and sketch.mask_at(turned.marks[27:31]).max() < 0.1, name


def test_a_fit_follows_its_arguments_alone(frontal):
    sketch = fit_style(frontal.face, "full", FRAME, seed=3)
    assert sketch.to_json() == fit_style(frontal.face, "full", FRAME, seed=3).to_json()
    longer = fit_style(frontal.face, "full", FRAME, seed=3, length=2)
    assert longer.length > 1.5 * sketch.length and longer.mask.sum() > 1.15 * sketch.mask.sum()
    assert fit_style(frontal.face, "stubble", FRAME).length < 3
    assert not fit_style(frontal.face, "goatee", (SIZE, 100)).mask.any()


def test_an_unknown_style_names_the_nearest(frontal):
    with pytest.raises(HairlightError, match="nearest are van-dyke"):
        fit_style(frontal.face, "Van Dyck", FRAME)


def test_stubble_stays_on_the_skin(sitter):
    masked = np.argwhere(fit_style(sitter.face, "stubble", FRAME).mask > 64)[:, ::-1] + 0.5
    skin = sitter.project(sitter.head.vertices[sitter.head.ears < 0.5])
    assert np.percentile(KDTree(skin).query(masked)[0], 99) < 3 * sitter.millimeter


@pytest.mark.parametrize("name", ["full", "long"])
def test_sideburns_leave_the_ears_clear(frontal, name):
    ears = frontal.head.vertices[frontal.head.ears > 0.5]
    seen = ears[np.abs(ears[:, 0]) > np.median(np.abs(ears[:, 0]))]  # the inner half lies behind the cheeks
    assert fit_style(frontal.face, name, FRAME).mask_at(frontal.project(seen)).mean() < 0.1
