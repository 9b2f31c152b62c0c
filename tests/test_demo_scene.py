"""The demo's head, hairstyle and Blender scene."""

import subprocess
import sys
from dataclasses import replace

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree

from hairlight_dataset.head.brows import Brows, grow_brows, grow_lashes
from hairlight_dataset.head.heads import HeadShape, make_head
from hairlight_dataset.scalp.growing import grow_hair
from hairlight_dataset.scalp.hairline import scalp_depth
from hairlight_dataset.scalp.styles import HairStyle
from hairlight_dataset.scene.portrait import build_portrait

SPARSE = HairStyle(strands=3000)


@pytest.fixture(scope="module")
def head():
    return make_head()


@pytest.fixture(scope="module")
def hair(head):
    return grow_hair(head, HairStyle(), seed=0)


def heights_over_skin(head, points):
    """Measured by Blender against the faces, and so independently of the groom's own collisions."""
    tree = BVHTree.FromPolygons(head.vertices.tolist(), head.quads.tolist())
    hits = ((Vector(point), tree.find_nearest(point, 0.02)) for point in points.tolist())
    return np.array([0.02 if hit[0] is None else (point - hit[0]).dot(hit[1]) for point, hit in hits])


def covers_eyes(head, hair):
    x, y, z = hair.points.T
    return np.any((np.hypot(np.abs(x) - head.eye_centre[0], z) < head.eye_radius) & (y < 0))


def test_head_is_life_size_and_faces_minus_y(head):
    assert 0.055 < 2 * head.eye_centre[0] < 0.068
    assert 0.09 < head.skull_height < 0.125
    assert head.vertices[head.lips > 0.5, 1].max() < 0 < head.vertices[head.ears > 0.5, 1].min()
    assert head.normals[head.vertices[:, 2].argmax(), 2] > 0.95


def test_growing_imports_neither_anny_torch_nor_bpy():
    script = (
        "import sys; from hairlight_dataset.head import brows, heads; import hairlight_dataset.scalp.growing;"
        "heads.make_head(subdivisions=0);"
        "assert not {'anny', 'torch', 'bpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_hair_is_full_finite_and_tapered(hair):
    assert len(hair) >= 30_000
    assert hair.counts.sum() == len(hair.points) == len(hair.radii)
    assert hair.points.dtype == np.float32
    assert np.isfinite(hair.points).all()
    tips = hair.starts + hair.counts - 1
    assert np.all((hair.radii[tips] > 0) & (hair.radii[tips] < hair.radii[hair.starts] / 2))


def test_the_seed_decides_the_hair(head):
    first, again, other = (grow_hair(head, SPARSE, seed).points for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first[:100], other[:100])


def test_roots_lie_on_the_scalp_and_cover_it(head, hair):
    roots = hair.points[hair.starts]
    assert np.abs(heights_over_skin(head, roots[::10])).max() < 0.0002
    scalp = head.vertices[(scalp_depth(head, head.vertices) > 0.008) & (head.vertices[:, 2] > 0.02)]
    assert KDTree(roots).query(scalp)[0].max() < 0.004


def test_hair_stays_outside_the_skin_and_off_the_eyes(head, hair):
    assert heights_over_skin(head, hair.points[::11]).min() > -0.0003
    assert not covers_eyes(head, hair)


def test_hair_falls_away_from_the_parting(head, hair):
    roots, tips = hair.points[hair.starts], hair.points[hair.starts + hair.counts - 1]
    in_front = (roots[:, 1] < 0.03) & (tips[:, 2] < -0.05)
    offset = roots[:, 0] - HairStyle().parting
    assert tips[in_front & (offset > 0.005), 0].min() > 0 > tips[in_front & (offset < -0.01), 0].max()


@pytest.mark.parametrize("shape", [HeadShape(masculinity=1, age=0.7, features=()), HeadShape(african=1, asian=0)])
def test_other_heads_take_other_styles(head, shape):
    other = make_head(shape)
    assert np.abs(other.eye_centre - head.eye_centre).max() > 1e-4
    bob = grow_hair(other, replace(SPARSE, length=0.12, layers=0.03, parting=0, wave_height=0, flyaways=0), seed=3)
    assert -0.135 < bob.bounds[0, 2] < -0.1
    assert heights_over_skin(other, bob.points[::3]).min() > -0.0003
    assert not covers_eyes(other, bob)


def test_brows_lie_on_the_skin_and_lashes_stay_by_the_eyes(head):
    brows = grow_brows(head, Brows(), seed=0)
    heights = heights_over_skin(head, brows.points)
    assert -0.0001 < heights.min() < heights.max() < 0.002
    assert brows.points[:, 2].min() > head.upper_lid[:, 2].max()
    lashes = grow_lashes(head, seed=0).points
    assert np.linalg.norm(np.abs(lashes) - head.eye_centre, axis=1).max() < 2 * head.eye_radius


def test_portrait_frames_one_groom_that_is_attached_to_the_head():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    hair = build_portrait()
    scene = bpy.context.scene
    assert [found.name for found in scene.objects if found.type == "CURVES"] == [hair.name] == ["Hair"]
    assert hair.parent == hair.data.surface == scene.objects["Head"]

    def positions():
        points = np.empty(3 * len(hair.data.points), np.float32)
        hair.data.attributes["position"].data.foreach_get("vector", points)
        return points.reshape(-1, 3)

    grown = positions()
    on_screen = np.array([world_to_camera_view(scene, scene.camera, Vector(point))[:2] for point in grown[::50]])
    assert 0 < on_screen.min() < on_screen.max() < 1
    assert np.ptp(on_screen[:, 1]) > 0.75

    # Blender finds the roots again from their UVs.
    hair.data.attributes["position"].data.foreach_set("vector", (grown + np.float32(0.1)).ravel())
    bpy.ops.curves.snap_curves_to_surface(attach_mode="DEFORM")
    assert np.abs(positions() - grown).max() < 0.002
