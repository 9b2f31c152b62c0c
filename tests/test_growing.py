"""Add > Hairlight on the bpy wheel, with a real backend."""

import time
from dataclasses import replace

import bpy
import numpy as np
import pytest
from head_meshes import OLD_MAN, remeshed
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from hairlight.capture.reading import read_curves
from hairlight.core.client import Client
from hairlight.core.errors import HairlightError
from hairlight.core.growing_messages import Grow, MakeHead, Surface
from hairlight.core.protocol import Failure
from hairlight.core.wire import pack, unpack
from hairlight.server.root_uvs import root_uvs
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.scalp.styles import SCALP_STYLES
from hairlight_dataset.scene.portrait import build_portrait

TRIANGLE = Surface(np.eye(3, dtype=np.float32), np.array([[0, 1, 2]], np.int32))


def strands(hair):
    return read_curves(hair.data, "")


def root_gaps(hair):
    """From the roots to the head as it is seen, in the head's own units."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    tree = BVHTree.FromObject(hair.parent, depsgraph)
    grown = strands(hair).transformed(np.array(hair.parent.matrix_world.inverted() @ hair.matrix_world))
    return np.array([tree.find_nearest(root)[3] for root in grown.points[grown.starts[::7]].tolist()])


def names():
    return sorted(item.name for item in bpy.data.objects)


def test_a_beard_brings_its_head_and_hair_joins_them(addon, scene):
    assert [item[0] for item in addon.catalog.BEARD_ITEMS] == list(BEARDS)
    assert [item[0] for item in addon.catalog.SCALP_ITEMS] == list(SCALP_STYLES)
    scene.cursor.location = (1, 2, 3)
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.hairlight.add_beard(style="goatee", color="ginger", seed=3)
    beard, head = bpy.context.active_object, scene.objects["Head"]
    assert names() == ["Beard", "Brows", "Cube", "Eye.L", "Eye.R", "Head", "Lashes"]
    assert bpy.context.selected_objects == [beard] and beard.parent == beard.data.surface == head
    assert root_gaps(beard).max() < 0.0005 and tuple(head.location) == (1, 2, 3)
    shader = next(node for node in beard.active_material.node_tree.nodes if node.type == "BSDF_HAIR_PRINCIPLED")
    assert shader.parametrization == "MELANIN" and shader.inputs["Melanin Redness"].default_value > 0.9
    assert not [data.name for data in (*bpy.data.meshes, *bpy.data.hair_curves) if not data.users]

    # The head has been turned, scaled and sculpted since.
    head.rotation_euler, head.scale = (0.3, 0, 2), (5, 5, 5)
    head.data.transform(Matrix.Diagonal((1.15, 1, 1.05, 1)))
    bpy.ops.hairlight.add_hair(style="crew", density=0.1)
    hair = bpy.context.active_object
    assert hair.parent == head and root_gaps(hair).max() < 0.0005

    # Blender finds the roots again from their UVs.
    before = strands(hair).points
    hair.data.attributes["position"].data.foreach_set("vector", (before + np.float32(0.1)).ravel())
    bpy.ops.curves.snap_curves_to_surface(attach_mode="DEFORM")
    assert np.abs(strands(hair).points - before).max() < 0.0005

    def grown(**options):
        bpy.ops.hairlight.add_hair(**{"style": "crew", "density": 0.1} | options)
        return strands(bpy.context.active_object)

    assert np.array_equal(grown(color="black").points, before)
    assert not np.array_equal(grown(seed=1).points[:50], before[:50])
    assert len(grown(density=0.2)) == 2 * len(hair.data.curves)
    assert grown(length=2).bounds[1, 2] > before[:, 2].max() + 0.005

    bpy.ops.hairlight.add_head(seed=4, masculinity=0, random_person=False, skin_tone=9.5)
    other = bpy.context.active_object
    assert other.name == "Head.001" and len(other.children) == 4
    assert other.active_material.diffuse_color[0] < 0.1


def test_hair_grows_on_the_demos_head_and_on_the_artists_own(addon, scene):
    demo = build_portrait()
    bpy.ops.hairlight.add_beard(style="moustache")
    assert bpy.context.active_object.parent == demo.parent and root_gaps(bpy.context.active_object).max() < 0.0005

    vertices, triangles, _ = remeshed(OLD_MAN)
    mesh = bpy.data.meshes.new("Scan")
    mesh.from_pydata((100 * vertices[:, [0, 2, 1]] * [1, 1, -1] + 7).tolist(), [], triangles.tolist())
    own = bpy.data.objects.new("Scan", mesh)
    scene.collection.objects.link(own)
    bpy.context.view_layer.objects.active = own
    own.select_set(True)
    bpy.ops.hairlight.add_hair(style="buzz", density=0.1)
    hair = bpy.context.active_object
    assert hair.parent == hair.data.surface == own and not hair.data.surface_uv_map
    assert np.quantile(root_gaps(hair), 0.99) < 0.1
    assert strands(hair).transformed(np.array(hair.matrix_world)).bounds[1, 1] > 100 * vertices[:, 2].max() + 7

    bpy.ops.mesh.primitive_torus_add()
    before = names()
    with pytest.raises(RuntimeError, match="No human head"):
        bpy.ops.hairlight.add_beard()
    assert names() == before and bpy.context.active_object.name == "Torus"
    assert all(len(curves.curves) for curves in bpy.data.hair_curves)


def test_a_backend_that_cannot_start_leaves_nothing(addon, tmp_path):
    preferences = bpy.context.preferences.addons[addon.__name__].preferences
    preferences.executable = str(tmp_path / "missing")
    with pytest.raises(RuntimeError, match="missing"):
        bpy.ops.hairlight.add_beard()
    assert not names() and not bpy.data.meshes and not bpy.data.hair_curves
    preferences.executable = str(tmp_path / "absent")
    with pytest.raises(RuntimeError, match="absent"):  # the next command tries again
        bpy.ops.hairlight.add_head()


def test_a_file_saved_while_waiting_is_filled_when_opened(addon, tmp_path, monkeypatch):
    orders = addon.growing.orders
    monkeypatch.setattr(orders, "complain", pytest.fail)  # a pop-up needs a window
    orders.place(bpy.context, "Head", bpy.data.meshes, {"request": {"seed": 2}})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "early.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "early.blend"))
    assert bpy.app.timers.is_registered(orders.poll)
    deadline = time.monotonic() + 120
    while orders.poll():
        assert time.monotonic() < deadline
        time.sleep(addon.live.tick())
    assert names() == ["Brows", "Eye.L", "Eye.R", "Head", "Lashes"] and orders.ORDER not in bpy.data.objects["Head"]


def test_the_server_names_what_it_cannot_grow(server):
    with Client(server.address) as client:
        with pytest.raises(HairlightError, match="no beard style named 'wavy'"):
            client.call(Grow(TRIANGLE, "beard", "wavy"))
        with pytest.raises(HairlightError, match="not numbers"):
            client.call(Grow(replace(TRIANGLE, vertices=TRIANGLE.vertices * np.float32("nan")), "scalp", "wavy"))


def test_messages_refuse_what_is_out_of_bounds():
    request = Grow(TRIANGLE, "scalp", "wavy")
    header, vertices, triangles = pack(1, request)
    assert unpack([header, vertices, triangles]) == (1, request)
    assert isinstance(unpack([header, vertices, (TRIANGLE.triangles + 1).tobytes()])[1], Failure)
    greedy = header.replace(b'"density": 1.0', b'"density": 1000')
    assert unpack([greedy, vertices, triangles])[1] == Failure("The density must be from 0.05 to 3, not 1000.")
    with pytest.raises(HairlightError, match="skin tone"):
        MakeHead(skin_tone=0.0)


@given(st.integers(0, 1000), st.sampled_from([0.01, 1, 100]))
def test_root_uvs_are_those_of_the_place_on_the_mesh(seed, scale):
    rng = np.random.default_rng(seed)
    flat = np.indices((6, 6)).reshape(2, -1).T + rng.uniform(-0.2, 0.2, (36, 2))
    vertices = scale * np.column_stack([flat, rng.uniform(0, 0.5, 36)])
    cells = np.arange(36).reshape(6, 6)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (cells + np.array([[0, 1, 7], [0, 7, 6]])).reshape(-1, 3)
    uvs = rng.random((len(triangles), 3, 2))
    chosen, weights = rng.integers(len(triangles), size=40), 0.01 + 0.97 * rng.dirichlet([1, 1, 1], (40, 1))
    surface = Surface(vertices.astype(np.float32), triangles.astype(np.int32), uvs.astype(np.float32))
    found = root_uvs(surface, (weights @ vertices[triangles[chosen]])[:, 0])
    assert np.abs(found - (weights @ uvs[chosen])[:, 0]).max() < 1e-3
