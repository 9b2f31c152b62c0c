from unittest.mock import patch

import bpy
import numpy as np
import pytest
import scenes
from PIL import Image

from hairlight import api
from hairlight.capture import reading
from hairlight.core.errors import HairlightError


def saved(tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "groom.blend"), copy=True)
    return tmp_path / "groom.blend"


def test_a_still_reads_its_hair_once(scene, tmp_path):
    scenes.add_particle_hair(scenes.add_head(), 30, 2)
    with patch.object(reading, "read_particles", wraps=reading.read_particles) as read:
        api.render_frames(saved(tmp_path), tmp_path / "a.png", (48, 48), hair_only=True, device="cpu")
    assert read.call_count == 1 and np.array(Image.open(tmp_path / "a.png"))[..., 3].any()


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="the result of nodes is read since Blender 4.5")
def test_hair_that_follows_the_camera_is_read_again_once_the_camera_is_placed(scene, tmp_path):
    """Its nodes delete it all once the camera has left the origin."""
    tree = bpy.data.node_groups.new("Near", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput GeometryNodeInputActiveCamera GeometryNodeObjectInfo ShaderNodeVectorMath"
    start, camera, info, length = map(tree.nodes.new, kinds.split())
    delete, end = map(tree.nodes.new, ("GeometryNodeDeleteGeometry", "NodeGroupOutput"))
    length.operation = "LENGTH"
    for source, target in (
        (camera.outputs[0], info.inputs["Object"]),
        (info.outputs["Location"], length.inputs[0]),
        (length.outputs["Value"], delete.inputs["Selection"]),
        (start.outputs[0], delete.inputs["Geometry"]),
        (delete.outputs[0], end.inputs[0]),
    ):
        tree.links.new(source, target)
    scenes.add_hair(scenes.bob(100)).modifiers.new("Near", "NODES").node_group = tree
    with pytest.raises(HairlightError, match="outside the camera's view"):
        api.shoot(saved(tmp_path), (48, 48), hair_only=True)
