"""A sample as a Blender scene, ready for Cycles."""

from pathlib import Path

import bpy

from hairlight.capture.hair_shading import add_hair, hair_material
from hairlight.core.files import replacing
from hairlight.core.pigment import HairColor
from hairlight.core.strands import Strands
from hairlight.stills.opening import clear_scene, quiet

from ..beard.growing import grow_beard
from ..beard.styles import BEARDS
from ..head.heads import Head
from ..samples import Beard, Sample, Sitting
from ..scene.figure import Figure, build_figure
from ..scene.stage import set_stage

FILTER_WIDTH = 1.3


def build_sitting(sitting: Sitting) -> Figure:
    """Replaces the open scene."""
    clear_scene()
    scene = bpy.context.scene
    set_stage(scene, sitting.staging, sitting.yaw)
    set_up_cycles(scene, sitting.size, sitting.quality)
    return build_figure(sitting.identity, sitting.head_file)


def grow(head: Head, beard: Beard) -> Strands:
    return grow_beard(head, BEARDS[beard.style], beard.seed, beard.length)


def add_beard(strands: Strands, color: HairColor) -> bpy.types.Object:
    return add_hair("Beard", strands, hair_material("Beard", color), bpy.context.scene.collection)


def build_sample(sample: Sample) -> bpy.types.Object | None:
    """Replaces the open scene, and returns the beard."""
    head = build_sitting(sample.sitting).head
    return sample.beard and add_beard(grow(head, sample.beard), sample.color)


def save_scene(sample: Sample, path: Path) -> None:
    with quiet(), replacing(path) as partial:
        build_sample(sample)
        bpy.ops.wm.save_as_mainfile(filepath=str(partial.resolve()), copy=True, compress=False)


def set_up_cycles(scene: bpy.types.Scene, size: int, quality: int) -> None:
    render, cycles = scene.render, scene.cycles
    render.engine, render.dither_intensity = "CYCLES", 0
    render.resolution_x, render.resolution_y, render.resolution_percentage = size, size, 100
    cycles.samples, cycles.filter_width = quality, FILTER_WIDTH
    cycles.use_adaptive_sampling = cycles.use_light_tree = False
    # A prefilter would take the strands in the denoiser's guides for noise.
    cycles.use_denoising, cycles.denoising_prefilter, cycles.denoising_quality = True, "NONE", "HIGH"
    # Pale hair takes its color from light that passes through many strands.
    cycles.max_bounces, cycles.diffuse_bounces, cycles.glossy_bounces, cycles.transmission_bounces = 8, 2, 8, 8
    cycles.caustics_reflective = cycles.caustics_refractive = False
