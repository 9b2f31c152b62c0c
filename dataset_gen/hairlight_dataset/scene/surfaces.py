"""The material of cloth."""

import bpy

from hairlight.capture.busts import add_detail, tiled
from hairlight.capture.meshes import painted_material, plain_material
from hairlight.capture.nodes import add_image

from ..head import fabrics
from ..head.clothes import Garment


def cloth_material(garment: Garment, seed: int) -> bpy.types.Material:
    if garment.fabric == "smooth":
        return plain_material("Top", garment.color, roughness=0.7, specular=0.2)
    material = painted_material("Top", garment.color, roughness=0.9, specular=0.1)
    tree = material.node_tree
    tile = tiled(tree, add_image("Fabric", fabrics.weave(garment, seed)), fabrics.TILE)
    add_detail(tree, [tile], fabrics.RELIEF)
    return material
