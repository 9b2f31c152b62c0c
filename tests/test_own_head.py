import bpy
import numpy as np
import pytest
from head_meshes import OLD_MAN, remeshed
from scipy.spatial import KDTree

from hairlight.core.errors import HairlightError
from hairlight.stills.opening import clear_scene
from hairlight_dataset.head.landmarks import landmarks
from hairlight_dataset.scene.own_head import add_own_head

WRITERS = {
    ".blend": lambda path: bpy.ops.wm.save_as_mainfile(filepath=path, copy=True),
    ".obj": lambda path: bpy.ops.wm.obj_export(filepath=path),
    ".ply": lambda path: bpy.ops.wm.ply_export(filepath=path),
    ".stl": lambda path: bpy.ops.wm.stl_export(filepath=path),
    ".glb": lambda path: bpy.ops.export_scene.gltf(filepath=path),
    ".fbx": lambda path: bpy.ops.export_scene.fbx(filepath=path),
}


@pytest.fixture(scope="module")
def arrays():
    return remeshed(OLD_MAN, cell=0.005, lowest=-0.17)


@pytest.fixture
def model(scene, arrays):
    """A head in centimetres, lying on its side, under a lamp."""
    mesh = bpy.data.meshes.new("Grandpa")
    mesh.from_pydata(arrays[0].tolist(), [], np.unique(arrays[1], axis=0).tolist())
    mesh.validate()
    mesh.materials.append(bpy.data.materials.new("Wrinkles"))
    added = bpy.data.objects.new("Grandpa", mesh)
    added.location, added.rotation_euler, added.scale = (40, 0, 170), (1.2, 0.3, 2), (100, 100, 100)
    scene.collection.objects.link(added)
    bpy.ops.object.light_add()
    return added


def saved(path):
    WRITERS[path.suffix](str(path))
    clear_scene()
    return path


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_head_comes_from_each_format_into_our_frame(model, arrays, tmp_path, suffix):
    path = saved(tmp_path / f"tête 頭{suffix}")
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object

    own = add_own_head(path)

    assert set(bpy.data.objects) == set(bpy.context.scene.objects) == {cube, *own.objects}
    assert len(bpy.data.scenes) == 1 and len(bpy.data.meshes) == 2 and not bpy.data.lights
    (skin,) = own.objects
    vertices = np.array([skin.matrix_world @ vertex.co for vertex in skin.data.vertices])
    assert KDTree(vertices).query(landmarks(own.head))[0].max() < 0.005
    assert np.abs(landmarks(own.head) - arrays[2]).mean() < 0.005
    if suffix not in (".ply", ".stl"):
        assert [material.name for material in skin.data.materials] == ["Wrinkles"]


def test_a_blend_gives_its_visible_person_and_runs_no_script(model, tmp_path, monkeypatch):
    model.modifiers.new("Lighter", "DECIMATE").ratio = 0.5
    faces = len(model.data.polygons)
    bpy.ops.mesh.primitive_plane_add(size=5000)
    bpy.ops.mesh.primitive_cube_add(size=30, location=model.location)
    bpy.context.object.hide_render = True
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, location=model.location)
    bpy.context.object.name = "Eye"
    calls = []
    bpy.context.object.driver_add("scale", 0).driver.expression = "note_call()"
    path = saved(tmp_path / "scene.blend")
    monkeypatch.setitem(bpy.app.driver_namespace, "note_call", lambda: calls.append(1) or 1)
    monkeypatch.setattr(bpy.context.preferences.filepaths, "use_scripts_auto_execute", True)

    own = add_own_head(path)

    assert [item.name.split(".")[0] for item in own.objects] == ["Grandpa", "Eye"]
    assert len(own.objects[0].data.polygons) < 0.6 * faces
    assert not calls
    clear_scene()
    assert add_own_head(path).head is own.head


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_that_is_cut_short_is_refused_and_adds_nothing(scene, tmp_path, suffix):
    bpy.ops.mesh.primitive_uv_sphere_add()
    path = saved(tmp_path / f"head{suffix}")
    before = set(bpy.data.user_map())
    for data in (path.read_bytes()[:700], b""):
        path.write_bytes(data)
        with pytest.raises(HairlightError, match=f"head{suffix}: .*damaged"):
            add_own_head(path)
        assert set(bpy.data.user_map()) == before


def test_refusals_name_the_cause(scene, tmp_path):
    bpy.ops.mesh.primitive_cube_add()
    causes = {
        saved(tmp_path / "cube.obj"): "no human head",
        tmp_path / "gone.obj": "no such",
        tmp_path / "a.max": "ends in",
    }
    for path, cause in causes.items():
        with pytest.raises(HairlightError, match=cause):
            add_own_head(path)
    assert not bpy.data.objects and not bpy.data.meshes
