import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from portraits import portrait
from scipy.linalg import sqrtm

from hairlight.core.look import RIM
from hairlight.evaluation.inception import Inception
from hairlight.evaluation.likeness import Likeness
from hairlight.evaluation.patches import PATCH, PATCHES, Sampling
from hairlight.evaluation.realism import compare, frechet
from hairlight.evaluation.report import Report, Score
from hairlight.evaluation.shading import shading_correlation, strand_change

CPU = torch.device("cpu")


def features(seed, photos, shift=0.0):
    """The patches of one photo are much alike."""
    random = np.random.default_rng(seed)
    return (random.normal(shift, 1, (photos, 1, 24)) + random.normal(0, 0.3, (photos, 6, 24))).astype(np.float32)


def test_fid_is_the_textbook_formula():
    a, b = features(0, 30), 2 * features(1, 20, 0.5)
    x, y = a.reshape(-1, 24).astype(float), b.reshape(-1, 24).astype(float)
    first, second = np.cov(x.T), np.cov(y.T)
    expected = np.sum((x.mean(0) - y.mean(0)) ** 2) + np.trace(first + second - 2 * sqrtm(first @ second).real)
    assert frechet(a, b) == pytest.approx(expected) and frechet(a, a) == pytest.approx(0, abs=1e-6)


def test_kid_is_unbiased_and_its_spread_is_the_standard_error():
    scores = [
        compare({"same": features(seed, 16)}, features(100 + seed, 40))["same"]["KID x 1000"] for seed in range(30)
    ]
    values = np.array([score.value for score in scores])
    assert abs(values.mean()) < 3 * values.std() / 30**0.5
    assert 0.7 < np.mean([score.spread for score in scores]) / values.std() < 2


def test_kid_and_fid_grow_with_the_difference():
    table = compare({shift: features(0, 16, shift) for shift in (0, 0.5, 1)}, features(1, 40))
    for column in ("KID x 1000", "FID"):
        assert table[0][column].value < table[0.5][column].value < table[1][column].value
    gap = table[1]["KID less the first row's"]
    assert gap.value == pytest.approx(table[1]["KID x 1000"].value - table[0]["KID x 1000"].value)


@given(*[st.integers(1, 330)] * 2, *[st.integers(0, 200)] * 2, st.integers(10, 200))
def test_patches_lie_wholly_inside_the_hair(height, width, x, y, radius):
    mask = cv2.circle(np.zeros((height, width), np.uint8), (x, y), radius, 1, -1)
    sampling = Sampling.of(mask > 0)
    room = cv2.erode(np.pad(mask, 1), np.ones((PATCH + 2 * RIM,) * 2, np.uint8), borderValue=0)
    assert (sampling is not None) == room.any()
    if sampling:
        patches = sampling.cut(mask[sampling.window.slices])
        assert patches.shape == (PATCHES, PATCH, PATCH) and patches.all()


def test_inception_tells_strands_from_a_blur():
    hair = portrait(640)[0].rgb
    patches = np.stack([hair[400:464, 110:174], hair[400:464, 460:524], cv2.blur(hair, (9, 9))[400:464, 110:174]])
    found = Inception(CPU)(patches, 192)
    assert found.shape == (3, 2048) and np.linalg.norm(found[0] - found[1]) < np.linalg.norm(found[0] - found[2])


def test_only_the_hair_counts_toward_likeness():
    photo, hair = portrait(90)
    rgb = photo.rgb.clip(0, 200)
    pictures = [rgb * hair[..., None], rgb + 51, cv2.blur(rgb, (7, 7))]
    same, lighter, blurred = Likeness(CPU).over_hair(rgb, pictures, hair)
    assert same == pytest.approx({"L1": 0, "PSNR": 100, "SSIM": 1, "Perceptual": 0, "Detail": 1})
    assert (lighter["L1"], lighter["PSNR"]) == pytest.approx((0.2, 13.979), abs=1e-3)
    assert blurred["SSIM"] < lighter["SSIM"] and blurred["Perceptual"] > 0.1 and blurred["Detail"] < 0.6


def test_shading_and_strands_are_compared_apart():
    (right, hair), left = portrait(slope=1), portrait(slope=-1)[0]
    assert shading_correlation(right.rgb, right.rgb // 2, hair) > 0.99
    assert shading_correlation(right.rgb, left.rgb, hair) < -0.9
    assert shading_correlation(right.rgb, np.full_like(right.rgb, 90), hair) == pytest.approx(0, abs=0.05)
    assert strand_change(right.rgb, left.rgb, hair) < 0.3
    assert strand_change(right.rgb, np.roll(right.rgb, 3, axis=1), hair) > 0.9


def test_a_report_prints_as_markdown():
    table = {"a": {"KID": Score(12.3456, 1.23), "Photos": Score(12345)}, "long name": {"KID": Score(0.0275)}}
    assert str(Report({"Rows": table}, {"photos": 2})).splitlines() == [
        "| Rows      | KID        | Photos |",
        "| --------- | ---------- | ------ |",
        "| a         | 12.3 ± 1.2 | 12345  |",
        "| long name | 0.0275     |        |",
        "",
        "- photos: 2",
    ]
