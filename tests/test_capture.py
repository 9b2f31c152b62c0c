from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes
from views import SIDE, looking, placed

from hairlight.capture import drawing, settings
from hairlight.capture.scene import SceneReader
from hairlight.core.frame import COVERAGE, RANDOM_GRAY, SHADING
from hairlight.core.look import load_look
from hairlight.core.strands import Strands, concatenate

needs_node_geometry = pytest.mark.skipif(bpy.app.version < (4, 5), reason="older Blenders do not expose it")


@pytest.fixture(autouse=True)
def blender(gpu_context, scene):
    settings.register()
    yield
    settings.unregister()


def read(reader=None):
    return (reader or SceneReader()).read(bpy.context.evaluated_depsgraph_get())


def draw(view=None):
    view = view or looking()
    frames = drawing.StrandCamera().capture(read(), view)
    return sum(
        (placed(frame.box, frame.pixels, view).astype(int) for _, frame in frames),
        np.zeros((view.height, view.width, 4), int),
    )


def coverage(view=None):
    return draw(view)[..., COVERAGE] / 255


def strand(points, radii):
    points = np.array(points, np.float32)
    return Strands(points, np.array([len(points)], np.int32), np.broadcast_to(np.float32(radii), len(points)).copy())


def overlap(a, b):
    return np.minimum(a, b).sum() / np.maximum(a, b).sum()


def all_points():
    parts = [part for groom in read().grooms for part in groom.parts]
    return concatenate([part.shape.strands.transformed(part.matrix) for part in parts])


@pytest.mark.parametrize("distance", [None, 0.5])
def test_a_strand_is_drawn_where_it_is_and_as_wide_as_its_radius(distance):
    scenes.add_hair(strand([(0.05, 0, z) for z in (0.1, 0, -0.1)], [0.008, 0.004, 0.002]))
    view = looking((0, -1, 0), (0, 0, 0), size=(333, 217), distance=distance)
    drawn, scale = coverage(view), 217 / 0.36
    for z, radius in ((0.05, 0.006), (-0.05, 0.003)):
        row = drawn[round(217 / 2 - z * scale)]
        assert row.sum() == pytest.approx(2 * radius * scale, abs=0.7)
        assert np.average(np.arange(333) + 0.5, weights=row) == pytest.approx(333 / 2 + 0.05 * scale, abs=0.3)
    assert np.count_nonzero(drawn.any(axis=1)) == pytest.approx(0.2 * scale, abs=2)


def test_a_strand_thinner_than_a_pixel_is_faint_and_unbroken():
    scenes.add_hair(strand([(-0.02, 0, 0.1), (0.03, 0, -0.1)], 1e-5))
    rows = coverage().sum(axis=1)[50:170]
    assert rows.min() > 0.05 and rows.max() < 0.6


def test_a_helix_of_few_points_stays_round():
    turn = np.arange(25) * np.pi / 3
    scenes.add_hair(strand(np.c_[0.1 * np.cos(turn), 0.1 * np.sin(turn), turn / 300], 0.0005))
    y, x = np.nonzero(coverage(looking((0, 0, 1), (0, 0, 0))) > 0.1)
    radius = np.hypot(x + 0.5 - SIDE / 2, y + 0.5 - SIDE / 2) * 0.36 / SIDE
    assert np.quantile(radius, 0.1) > 0.095  # straight segments would reach 0.087


def test_strands_of_unequal_length_are_not_joined():
    scenes.add_hair(
        concatenate([strand(np.linspace((x, 0, 0.1), (x, 0, -0.1), n), 0.001) for x, n in ((-0.1, 2), (0.1, 7))])
    )
    drawn = coverage()
    assert drawn[:, :64].sum() > 100 and drawn[:, 192:].sum() > 100 and not drawn[:, 64:192].any()


def test_meshes_hide_the_hair_behind_them_only():
    scenes.add_hair()
    front, middle = looking((0, -1, 0)), np.s_[100:140, 110:146]
    assert coverage(front)[middle].mean() > 0.9
    back = coverage()
    head = scenes.add_head()
    assert not coverage(front)[middle].any()
    assert coverage()[middle].mean() == pytest.approx(back[middle].mean(), abs=0.1)
    for name, hiding, showing in (("display_type", "WIRE", "TEXTURED"), ("hide_viewport", True, False)):
        setattr(head, name, hiding)
        assert coverage(front)[middle].mean() > 0.9
        setattr(head, name, showing)
    head.hairlight.role = "IGNORE"
    assert coverage(front)[middle].mean() > 0.9


def test_a_mesh_far_in_front_of_the_hair_hides_it():
    scenes.add_hair()
    scenes.add_head((0, 4, -0.02), 0.02)
    drawn = coverage(looking((0, 1, 0), distance=5))
    assert not drawn[108:148, 108:148].any() and drawn.sum() > 5000


def test_shading_is_darker_inside_and_has_a_highlight():
    scenes.add_hair()
    outside, inside = (draw(looking((0, y, 0)))[70:150, 100:156, SHADING] for y in (1, -1))
    assert inside.mean() < 0.7 * outside.mean()
    assert outside.mean(axis=1).max() > 1.1 * np.median(outside.mean(axis=1))


def test_colors_stay_with_their_strands_when_they_move_and_others_are_added():
    lines = [strand([(x, 0, 0.1), (x, 0, -0.1)], 0.004) for x in np.linspace(-0.1, 0.1, 9)]
    hair = scenes.add_hair(concatenate(lines))
    before = draw()[128]
    hair.data.add_curves([3])
    hair.location.z = 0.02
    after, solid = draw()[128], before[:, COVERAGE] == 255
    assert len(set(before[solid, RANDOM_GRAY] // 8)) > 5
    assert np.array_equal(before[solid, RANDOM_GRAY], after[solid, RANDOM_GRAY])


def test_tiles_leave_no_seam(monkeypatch):
    scenes.add_hair()
    whole = draw(looking(distance=0.6))
    monkeypatch.setattr(drawing, "TILE", 96)
    assert np.abs(draw(looking(distance=0.6)) - whole).mean() < 0.3


@pytest.mark.parametrize("scale", [1e-3, 1e3, -1])
def test_the_picture_does_not_depend_on_the_unit(scale):
    hair, head = scenes.add_hair(), scenes.add_head()
    expected = draw(looking(target=(0, 0, 0), distance=0.6))
    hair.scale = head.scale = (scale, abs(scale), abs(scale))
    drawn = draw(looking(target=(0, 0, 0), half=0.18 * abs(scale), distance=0.6 * abs(scale)))[
        :, :: int(np.sign(scale))
    ]
    assert overlap(drawn[..., COVERAGE], expected[..., COVERAGE]) > 0.98
    assert drawn[..., SHADING].mean() == pytest.approx(expected[..., SHADING].mean(), rel=0.05)


def test_the_camera_may_be_inside_the_hair():
    scenes.add_hair()
    assert coverage(looking((0, -1, 0), (0, 0.1, 0), half=0.05, distance=0.08)).mean() > 0.5


def test_broken_strands_are_left_out():
    good = strand([(0, 0, 0.1), (0, 0, -0.1)], 0.002)
    scenes.add_hair(concatenate([strand([(0.1, 0, 0)], 0.002), good, strand([(0.1, 0, 0), (np.nan, 0, 1)], 0.002)]))
    assert np.array_equal(all_points().points, good.points)


def test_hair_scaled_to_nothing_is_not_drawn():
    scenes.add_hair().scale = 0, 0, 0
    assert not coverage().any()


def test_geometry_nodes_are_applied():
    _, (move,) = scenes.add_nodes(scenes.add_hair(), "GeometryNodeTransform")
    move.inputs["Translation"].default_value = 0, 0, 1
    assert np.allclose(all_points().points, scenes.bob().points + np.array([0, 0, 1]), atol=1e-6)


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS", "POLY"])
def test_spline_types_lie_where_blender_evaluates_them(kind):
    hair = scenes.add_hair(scenes.bob(20))
    _, (convert,) = scenes.add_nodes(hair, "GeometryNodeCurveSplineType")
    convert.spline_type = kind
    ours = all_points().points
    _, (resample,) = scenes.add_nodes(hair, "GeometryNodeResampleCurve")
    resample.inputs["Count"].default_value = 1000
    assert np.linalg.norm(ours[:, None] - all_points().points, axis=2).min(axis=1).max() < 5e-4


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS", "POLY"])
def test_legacy_curves_lie_where_blender_evaluates_them(kind):
    legacy = scenes.add_legacy_curve(scenes.bob(20), kind, bevel=0)
    legacy.data.resolution_u = 64
    theirs = np.array([v.co for v in legacy.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().vertices])
    legacy.data.bevel_depth = 0.002
    ours = all_points()
    assert len(ours) == 20 and np.allclose(ours.radii, 0.002) and not read().solids
    assert np.linalg.norm(ours.points[:, None] - theirs, axis=2).min(axis=1).max() < 5e-4


@pytest.mark.parametrize(("bevel", "caps"), [(0, False), (0.002, False), (0.002, True)])
def test_legacy_curves_follow_their_shape_keys_and_modifiers(bevel, caps):
    strands = scenes.bob(20).transformed(np.array([[1, 0, 0, 0.5], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]))
    legacy = scenes.add_legacy_curve(strands, bevel=bevel)
    legacy.data.use_fill_caps = caps
    legacy.shape_key_add()
    raised = legacy.shape_key_add()
    raised.data.foreach_set("co", (strands.points + np.float32([0, 0, 2])).ravel())
    raised.value = 1
    legacy.modifiers.new("Mirror", "MIRROR")
    ours, expected = all_points(), strands.points + np.float32([0, 0, 2])
    assert np.allclose(ours.points, np.r_[expected, expected * (-1, 1, 1)], atol=1e-5) and len(ours) == 40
    assert ours.radii is None if not bevel else np.allclose(ours.radii, bevel, rtol=0.05)


@pytest.mark.parametrize("is_subdivided", [False, True])
def test_a_mesh_in_edit_mode_still_hides_hair(is_subdivided):
    scenes.add_hair()
    head = scenes.add_head()
    if is_subdivided:
        head.modifiers.new("Smooth", "SUBSURF")
    expected = coverage(looking((0, -1, 0)))
    bpy.ops.object.mode_set(mode="EDIT")
    assert overlap(coverage(looking((0, -1, 0))), expected) > 0.999


def test_fog_and_invisible_surfaces_hide_nothing():
    material = bpy.data.materials.new("Clear")
    material.use_nodes = True
    scenes.add_head().data.materials.append(material)
    assert read().solids
    tree = material.node_tree
    tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0
    assert not read().solids
    tree.links.clear()
    tree.links.new(tree.nodes.new("ShaderNodeVolumeScatter").outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    assert not read().solids


def test_a_lone_curve_is_a_path_unless_it_is_called_hair():
    path = scenes.add_legacy_curve(scenes.bob(1))
    assert not read().grooms and len(read().solids) == 1
    path.hairlight.role = "HAIR"
    assert len(all_points()) == 1 and not read().solids


def test_particle_hair_has_its_children_and_follows_its_emitter():
    emitter = scenes.add_head((1, 2, 3))
    emitter.rotation_euler = 0.3, 0.5, 0.7
    settings = scenes.add_particle_hair(emitter, 100, children=5)
    hair = all_points()
    assert len(hair) == 500
    assert np.allclose(np.linalg.norm(hair.points[hair.starts] - (1, 2, 3), axis=1), 0.1, atol=0.005)
    assert np.allclose(hair.radii[hair.starts], 0.0005)
    settings.child_length, settings.child_length_threshold = 0.3, 0.5
    distances = np.linalg.norm(all_points().points - (1, 2, 3), axis=1)
    assert len(set(all_points().counts)) > 1 and distances.max() < 0.2


def test_a_hidden_emitter_hides_nothing():
    emitter = scenes.add_head()
    scenes.add_particle_hair(emitter)
    assert len(read().solids) == 1
    emitter.show_instancer_for_viewport = False
    assert len(all_points()) == 500 and not read().solids


def test_collection_instances_share_one_upload():
    first = scenes.instance([scenes.add_head(), scenes.add_hair()], (0, 0, 0))
    alone = coverage()
    second = first.copy()
    second.location.x = 1
    bpy.context.scene.collection.objects.link(second)
    one, other = read().grooms
    assert one.parts[0].shape is other.parts[0].shape
    assert alone.sum() > 5000 and overlap(coverage(looking(target=(1, 0, -0.02))), alone) > 0.99


def test_a_tuft_scattered_many_times_is_one_groom():
    scalp, tuft = scenes.add_head(), scenes.add_hair(strand([(0, 0, 0), (0, 0, 0.05)], 0.001))
    tuft.parent, scalp.instance_type = scalp, "VERTS"
    assert len(read().grooms) == 1 and len(all_points()) == len(scalp.data.vertices) + 1  # and the tuft itself


@needs_node_geometry
def test_curves_instanced_by_a_meshs_nodes():
    head = scenes.add_head((1, 0, 0))
    scenes.grow_node_hair(head)
    hair = all_points()
    assert np.allclose(hair.points[hair.starts], [head.matrix_world @ v.co for v in head.data.vertices], atol=1e-6)
    assert len(read().solids) == 1


def test_grooms_are_grouped_by_look_and_by_place_and_hide_each_other():
    scenes.add_hair()
    inner = scenes.add_hair(replace(scenes.bob(seed=1), points=scenes.bob(seed=1).points * 0.9))
    together = coverage()
    scenes.add_hair(location=(5, 0, 0))
    assert sorted(len(groom.parts) for groom in read().grooms) == [1, 2]
    inner.hairlight.use_own_look, inner.hairlight.look.data = True, load_look("rose").to_json()
    assert sorted(groom.style.color.look.name for groom in read().grooms) == ["chestnut", "chestnut", "rose"]
    assert coverage().max() < 1.01 and overlap(coverage(), together) > 0.9


def test_an_unchanged_mesh_is_kept_wherever_blender_evaluates_it():
    head, reader = scenes.add_head(), SceneReader()
    head.modifiers.new("Idle", "DISPLACE").strength = 0
    first = read(reader).solids[0].shape
    for _ in range(8):
        head.hide_viewport = True
        bpy.context.view_layer.update()
        for _ in range(4):  # these take the memory that the evaluated mesh had
            bpy.data.meshes.new("Filler")
        head.hide_viewport = False
        reader.note_all_edited()
        assert read(reader).solids[0].shape is first
    head.modifiers["Idle"].strength = 0.1
    reader.note_all_edited()
    assert read(reader).solids[0].shape is not first


def test_only_what_changed_is_read_again():
    hair, head, reader = scenes.add_hair(), scenes.add_head(), SceneReader()

    def note(_scene, depsgraph):
        reader.note_edits(depsgraph)

    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        first = read(reader)
        hair.location.x = 1
        head.data.update()
        moved = read(reader)
        hair.data.points[0].position.x += 0.01
        combed = read(reader)
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)
    shapes = [snapshot.grooms[0].parts[0].shape for snapshot in (first, moved, combed)]
    assert shapes[0] is shapes[1] and first.key != moved.key and first.solids[0].shape is combed.solids[0].shape
    assert shapes[2] is not shapes[1] and shapes[2].topology is shapes[1].topology
