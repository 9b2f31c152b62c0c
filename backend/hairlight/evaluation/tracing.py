"""A groom in Cycles' Principled Hair, as Create Lights and Bake Material set it up for a look."""

import bpy
import numpy as np

from hairlight_dataset.engines.building import set_up_cycles
from hairlight_dataset.engines.passes import add_cover, pick_gpu, render_passes

from ..capture.baking import bake, read_hair
from ..capture.lamp_rig import create_lights
from ..core.color import to_bytes, to_srgb
from ..core.frame import Pixels
from ..core.look import Look
from ..core.view import Box, View
from ..stills import framing


def trace(look: Look, view: View, box: Box, samples: int, device: str) -> dict[str, Pixels]:
    """The open scene's hair in `box`, `denoised` and `noisy`, as sRGB with straight alpha. It changes the scene."""
    scene = bpy.context.scene
    scene.hairlight.look.data = look.to_json()
    bpy.data.batch_remove([item for item in scene.objects if item.type == "LIGHT"])
    scene.world = None
    set_up_cycles(scene, view.width, samples)
    scene.cycles.device, scene.view_settings.view_transform = "GPU" if pick_gpu(device) else "CPU", "Standard"
    framing.match_view(scene.camera, view)
    snapshot = read_hair(bpy.context.evaluated_depsgraph_get())[0]
    create_lights(scene, snapshot, snapshot.styles[0], view.axes)
    baked = bake(bpy.context.evaluated_depsgraph_get(), view.axes)
    add_cover("hair", [material for each in baked for material in each.materials])
    for item in scene.objects:  # the head still shades the hair and bounces light onto it
        item.is_holdout = item.type == "MESH" and not len(item.particle_systems)
    bpy.context.view_layer.cycles.denoising_store_passes = True
    passes = render_passes(scene, box)
    alpha = passes["hair"].clip(0, 1)
    return {
        kind: to_bytes(np.dstack([to_srgb(passes[name] / np.maximum(alpha, 1e-3)), alpha]))
        for kind, name in (("denoised", "Combined"), ("noisy", "Noisy Image"))
    }
