"""The people of a dataset: who is drawn, their skin and clothes, and their objects."""

import json
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, replace

import bpy
import numpy as np
import pytest
from head_meshes import OLD_MAN, remeshed
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector

from hairlight.stills.opening import clear_scene
from hairlight_dataset.beard.obstacles import CLOTHES
from hairlight_dataset.head.clothes import COLLARS, GAP, Garment, over_neckline, tailor, tuck
from hairlight_dataset.head.complexion import base_color, skin_surface
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.head.identity import OLDEST, YOUNGEST, draw_identity
from hairlight_dataset.head.irises import IRISES, sink_eyes
from hairlight_dataset.head.marks import face_marks, grain
from hairlight_dataset.scalp.styles import SCALP_STYLES
from hairlight_dataset.scene.figure import build_figure
from hairlight_dataset.scene.stage import set_stage
from hairlight_dataset.scene.staging import draw_staging

PERSON = replace(draw_identity(0, 0), scalp_style=None, freckles=0.0)
quick = settings(max_examples=25, deadline=None, derandomize=True)


@pytest.fixture(scope="module")
def head():
    return make_head(PERSON.shape)


def names(figure):
    return {part.name.split(".")[0] for part in figure.parts}


@quick
@given(seed=st.integers(0, 2**63), number=st.integers(0, 10**6))
def test_an_identity_depends_on_its_seed_and_number_alone(seed, number):
    person = draw_identity(seed, number)
    assert len({person, draw_identity(seed, number)}) == 1
    assert person not in (draw_identity(seed + 1, number), draw_identity(seed, number + 1))
    assert json.loads(json.dumps(asdict(person), allow_nan=False))["skin_tone"] == person.skin_tone


@quick
@given(seed=st.integers(0, 2**32), count=st.integers(4, 12))
def test_even_a_few_people_span_the_tones_and_the_ages(seed, count):
    people = [draw_identity(seed, number) for number in range(count)]
    tones = [(person.skin_tone - 1) / 9 for person in people]
    ages = [(person.age - YOUNGEST) / (OLDEST - YOUNGEST) for person in people]
    for shares in (tones, ages):
        gaps = np.diff([0, *sorted(shares), 1])
        assert 0 <= gaps.min() <= gaps.max() < 2.1 / count


def test_a_crowd_is_even_and_plausible():
    crowd = [draw_identity(3, number) for number in range(450)]
    tones, ages = np.transpose([(person.skin_tone, person.age) for person in crowd])
    assert np.histogram2d(tones, ages, 3)[0].min() > 40
    assert np.mean([person.shape.masculinity > 0.9 for person in crowd]) > 0.85
    assert {person.eye_color for person in crowd} == set(IRISES)
    cuts = Counter(person.scalp_style for person in crowd)
    assert set(cuts) <= {None, *SCALP_STYLES}
    assert len(cuts) >= 8
    assert max(cuts.values()) < 0.25 * len(crowd)
    gray = np.array([person.hair_color.gray for person in crowd])
    assert gray[ages < 30].mean() < 0.05 < 0.5 < gray[ages > 65].mean()
    for person in crowd:
        assert min(weight for name, weight in person.shape.target_weights().items() if "macro" in name) > -1e-9


def test_drawing_needs_no_blender():
    script = "import sys, hairlight_dataset.samples; assert not {'bpy', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_each_tone_is_darker_than_the_last_and_warm():
    colors = np.array([base_color(tone) for tone in np.linspace(1, 10, 40)])
    assert np.all(np.diff(colors, axis=0) < 0)
    assert np.all(np.diff(colors, axis=1) < 0)


@pytest.mark.parametrize("tone", [1, 5.5, 10])
def test_skin_keeps_its_tone_with_redder_lips_and_no_beard_shadow(head, tone):
    surface = skin_surface(head, replace(PERSON, skin_tone=tone))
    assert 0 < surface.min() < surface.max() < 1
    x, y, z = head.standard.T
    jaw = surface[(np.abs(x) > 0.045) & (y < 0.05) & (z < -0.06) & (z > -0.1), :3].mean(axis=0)
    assert jaw == pytest.approx(base_color(tone), rel=0.2)
    lips = surface[head.lips > 0.9].mean(axis=0)
    assert lips[0] / lips[1] > 1.15 * jaw[0] / jaw[1]


def test_wrinkles_come_with_age_and_the_grain_keeps_the_tone():
    young, old = (face_marks(replace(PERSON, age=age))[..., 3].std() for age in (YOUNGEST, OLDEST))
    assert old > 2 * young
    assert 2 * grain(PERSON)[..., :3].mean() == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("neckline", COLLARS)
def test_clothes_lie_between_the_skin_and_where_a_beard_may_hang(head, neckline):
    vertices, _, _ = tailor(head, Garment(neckline, "jersey", (0.1, 0.1, 0.1)), GAP)
    in_reach = vertices[(np.abs(vertices[:, 0]) < 0.1) & (vertices[:, 2] > -0.28)]
    heights = head.height_above_skin(in_reach)[0]
    assert 0.002 < heights.min() < heights.max() < CLOTHES


def test_a_figure_has_its_parts_and_looks_at_a_camera_in_front(scene):
    set_stage(scene, draw_staging(np.random.default_rng(0)), yaw=15)
    figure = build_figure(replace(PERSON, scalp_style="buzz"))
    assert figure.scalp.type == "CURVES"
    assert names(figure) == {"Eye", "Brows", "Lashes", "Top"}
    assert {figure.skin, figure.scalp, *figure.parts} == {o for o in scene.objects if o.type in ("MESH", "CURVES")}
    assert all(image.packed_file for image in bpy.data.images if image.users)
    eye = scene.objects["Eye.L"]
    assert (eye.rotation_euler.to_matrix() @ Vector((0, 0, 1))).angle(scene.camera.location - eye.location) < 0.01


def test_a_figure_seen_from_the_side_looks_ahead(scene):
    set_stage(scene, draw_staging(np.random.default_rng(0)), yaw=-90)
    assert build_figure(PERSON).scalp is None
    assert (scene.objects["Eye.R"].rotation_euler.to_matrix() @ Vector((0, 0, 1))).y < -0.99


@pytest.mark.parametrize("has_material", [False, True])
def test_the_users_head_gets_only_what_it_lacks(scene, tmp_path, has_material):
    vertices, triangles, _ = remeshed(OLD_MAN, cell=0.004)
    mesh = bpy.data.meshes.new("Grandpa")
    mesh.from_pydata(vertices.tolist(), [], triangles.tolist())
    mesh.validate()
    if has_material:
        mesh.materials.append(bpy.data.materials.new("Theirs"))
    scene.collection.objects.link(bpy.data.objects.new("Grandpa", mesh))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "head.blend"), copy=True)
    clear_scene()

    figure = build_figure(replace(PERSON, scalp_style="buzz"), tmp_path / "head.blend")
    assert len(figure.skin.data.vertices) == len(vertices)
    assert figure.skin.active_material.name == ("Theirs" if has_material else "Skin")
    assert names(figure) == ({"Eye"} if has_material else {"Eye", "Brows", "Lashes", "Top"})
    roots = [curve.points[0].position for curve in figure.scalp.data.curves[:200]]
    assert max((figure.skin.closest_point_on_mesh(root)[1] - root).length for root in roots) < 0.003


def test_a_mannequins_base_is_tucked_under_the_top(head):
    turns, top = np.linspace(0, 2 * np.pi, 40), Garment("high", "knit", (0, 0, 0))
    base = np.column_stack([0.1 * np.cos(turns), 0.08 + 0.1 * np.sin(turns), np.full(40, -0.23)])
    assert np.abs(tuck(head, top, base) - [0, 0.08, -0.23]).max() < 0.045, "inside the neck"
    bare = head.vertices[over_neckline(head.standard, "high") > 0]
    assert np.array_equal(tuck(head, top, bare), bare)


def test_a_sculpts_eyeballs_make_way_for_ours_and_its_face_stays(head):
    front = head.eye_centre + head.eye_radius * np.array([0, -0.98, -0.2])
    eyeballs = np.array([front, front * [-1, 1, 1]])
    assert np.all(sink_eyes(head, eyeballs)[:, 1] > front[1] + 0.002)
    around = head.vertices[np.abs(head.vertices[:, 2]) > 0.012]
    assert np.array_equal(sink_eyes(head, around), around)
