import bpy
import numpy as np
import pytest
import strand_writers as write

from hairlight.core.axes import upright_matrix

pytestmark = pytest.mark.usefixtures("addon")

GROOM = write.scalp_groom()


@pytest.fixture
def centimetre_file(tmp_path):
    """GROOM with Y up and the face to +Z."""
    path = tmp_path / "Frisür.data"
    path.write_bytes(write.usc(GROOM.transformed(100 * upright_matrix(GROOM, "Y", "Z").T)))
    return path


def positions(groom):
    return np.array([point.position for point in groom.data.points])


def import_files(folder, *names):
    return bpy.ops.hairlight.import_strands(directory=str(folder), files=[{"name": name} for name in names])


def test_a_file_arrives_upright_life_size_and_selected(centimetre_file):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    assert bpy.ops.hairlight.import_strands(filepath=str(centimetre_file)) == {"FINISHED"}
    groom = bpy.context.active_object
    assert (groom.name, groom.type, len(groom.data.curves)) == ("Frisür", "CURVES", len(GROOM))
    assert bpy.context.selected_objects == [groom] and bpy.context.mode == "OBJECT"
    np.testing.assert_allclose(positions(groom), GROOM.points, rtol=0.2, atol=1e-6)
    assert 0 < groom.data.points[0].radius < 0.002


def test_manual_axes_and_scale(centimetre_file):
    bpy.ops.hairlight.import_strands(filepath=str(centimetre_file), up="Y", front="-Z", life_size=False, scale=0.02)
    np.testing.assert_allclose(positions(bpy.context.active_object), GROOM.points * (-2, -2, 2), atol=1e-5)


def test_several_files_make_an_object_each(centimetre_file, tmp_path):
    (tmp_path / "metres.hair").write_bytes(write.yuksel(GROOM))
    import_files(tmp_path, centimetre_file.name, "metres.hair")
    assert {groom.name for groom in bpy.context.selected_objects} == {"Frisür", "metres"}
    np.testing.assert_array_equal(positions(bpy.context.active_object), GROOM.points)


def test_a_failure_is_reported_and_adds_nothing(centimetre_file, tmp_path):
    (tmp_path / "cut.hair").write_bytes(write.yuksel(GROOM)[:500])
    before = len(bpy.data.objects), len(bpy.data.hair_curves)
    with pytest.raises(RuntimeError, match=r"^Error: Cannot read .*cut\.hair: it is cut short"):
        import_files(tmp_path, centimetre_file.name, "cut.hair")
    with pytest.raises(RuntimeError, match=r"^Error: The up axis .* right angles"):
        bpy.ops.hairlight.import_strands(filepath=str(centimetre_file), up="Z", front="-Z")
    assert (len(bpy.data.objects), len(bpy.data.hair_curves)) == before


def test_the_menu_entry_and_the_drop_handler_are_registered():
    assert any(draw.__name__ == "menu_entry" for draw in bpy.types.TOPBAR_MT_file_import._dyn_ui_initialize())
    handler = bpy.types.FileHandler.bl_rna_get_subclass_py("HAIRLIGHT_FH_strands")
    assert (handler.bl_import_operator, handler.bl_file_extensions) == ("hairlight.import_strands", ".hair;.data")
