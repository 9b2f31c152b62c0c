"""Cycles renders of hair under one known lamp and an even sky, for fitting and for measuring the light estimate."""

from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from mathutils import Euler, Vector
from numpy.typing import NDArray

from hairlight.capture.meshes import enable_nodes, find_node, plain_material
from hairlight.stills.opening import quiet

SOFTEST_DEGREES = 60.0
CAMERA_DISTANCE = 1.2


def direction(azimuth: float, elevation: float) -> NDArray:
    """In the camera's axes, from degrees to the right of the camera and above it."""
    around, up = np.radians([azimuth, elevation])
    return np.array([np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up)])


class LampStage:
    """Takes over a scene that holds a life-size groom called Hair, Z up and facing -Y, and meshes for its head."""

    def __init__(self, side: int, samples: int) -> None:
        self.scene = scene = bpy.context.scene
        scene.render.engine = "CYCLES"
        scene.render.resolution_x = scene.render.resolution_y = side
        scene.render.film_transparent = scene.render.use_persistent_data = True
        scene.render.threads_mode, scene.render.threads = "FIXED", 1
        scene.render.image_settings.file_format = "OPEN_EXR"
        scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.filter_width = samples, 6, 1.0
        scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = scene.cycles.use_light_tree = False

        # The head casts shadows and bounces light, but is cut out of the picture: alpha is the hair's mask.
        skin = plain_material("Skin", (0.45, 0.3, 0.22), 0.5, 0.3)
        for head in (part for part in scene.objects if part.type == "MESH"):
            head.data.materials.clear()
            head.data.materials.append(skin)
            head.is_holdout = True

        hair, material = scene.objects["Hair"], bpy.data.materials.new("Hair")
        hair.data.materials.append(material)
        tree = enable_nodes(material)
        self.shader = tree.nodes.new("ShaderNodeBsdfHairPrincipled")
        tree.links.new(self.shader.outputs[0], find_node(tree, "OUTPUT_MATERIAL").inputs["Surface"])
        bpy.context.view_layer.update()
        corners = np.array(hair.bound_box)
        self.centre, self.size = Vector(corners.mean(axis=0)), np.ptp(corners, axis=0).max()

        scene.world = bpy.data.worlds.new("Sky")
        scene.world.cycles.sampling_method = "NONE"
        self.sky = find_node(enable_nodes(scene.world), "BACKGROUND")
        self.sky.inputs["Color"].default_value = (1, 1, 1, 1)
        self.lamp = bpy.data.objects.new("Key", bpy.data.lights.new("Key", "SUN"))
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        for added in (self.lamp, scene.camera):
            scene.collection.objects.link(added)

    def look_from(self, yaw: float, pitch: float) -> None:
        camera = self.scene.camera
        camera.rotation_euler = Euler(np.radians([90 - pitch, 0, yaw]))
        camera.location = self.centre + camera.rotation_euler.to_matrix() @ Vector((0, 0, CAMERA_DISTANCE))
        camera.data.angle = 2 * np.arctan(0.55 * self.size / CAMERA_DISTANCE)

    def render(self, toward: NDArray, softness: float, fill: float) -> NDArray[np.float32]:
        """Linear RGB and coverage. `fill` is the sky's share of the light that a ball in the hair's place would get."""
        in_world = self.scene.camera.rotation_euler.to_matrix() @ Vector(toward)
        self.lamp.rotation_euler = in_world.to_track_quat("Z", "Y").to_euler()
        self.lamp.data.angle = np.radians(SOFTEST_DEGREES * softness)
        self.lamp.data.energy = 4 * np.pi * (1 - fill)
        self.sky.inputs["Strength"].default_value = fill
        self.scene.cycles.seed += 1
        with TemporaryDirectory() as folder, quiet():
            self.scene.render.filepath = str(Path(folder) / "hair.exr")
            bpy.ops.render.render(write_still=True)
            image = bpy.data.images.load(self.scene.render.filepath)
            pixels = np.empty((*image.size, 4), np.float32)
            image.pixels.foreach_get(pixels.ravel())
            bpy.data.images.remove(image)
        pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-3)
        return pixels[::-1]
