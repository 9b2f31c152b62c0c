"""Bake.

Each built-in look is baked under the demo's own lamps. The mean Lab color of a Cycles picture, which the fit has not
seen, is compared with that of the neural one, over the pixels that the neural hair fills. Under fixed lamps, Cycles'
hair gets lighter or darker as the camera circles it, and the neural hair's mean stays. `python benchmarks/bake.py
--help` lists the options for another groom.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import inputs
import numpy as np
from figures import clock, report, run
from PIL import Image
from skimage.color import rgb2lab

from hairlight import api
from hairlight.capture.baking import bake, read_hair
from hairlight.capture.lamp_rig import create_lights
from hairlight.core.look import built_in_looks, load_look
from hairlight.core.style import Style
from hairlight.core.view import Matrix, facing
from hairlight.stills import framing
from hairlight.stills.opening import open_groom, quiet
from hairlight.stills.shot import stored_settings

SUITE = "slow"


def open_in_look(groom: Path, look: str, threads: int) -> Matrix:
    """Returns the direction toward the camera."""
    open_groom(groom, None, None, None)
    scene = bpy.context.scene
    scene.hairlight.look.data = load_look(look).to_json()
    scene.render.threads_mode, scene.render.threads = "FIXED" if threads else "AUTO", threads or 1
    return np.array(scene.camera.matrix_world)[:3, 2] if scene.camera else framing.FRONT


def render_cycles(side: int, samples: int) -> Image.Image:
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_adaptive_sampling = "CYCLES", samples, False
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = side, side, 100
    with TemporaryDirectory() as folder:
        scene.render.filepath, scene.render.image_settings.file_format = f"{folder}/cycles.png", "PNG"
        bpy.ops.render.render(write_still=True)
        with Image.open(scene.render.filepath) as picture:
            return picture.convert("RGBA")


def baked_pictures(options: argparse.Namespace, look: str) -> tuple[list[Image.Image], float]:
    """One for each yaw, and the seconds that the bake took."""
    backward = open_in_look(options.groom, look, options.threads)
    scene, snapshot = bpy.context.scene, read_hair(bpy.context.evaluated_depsgraph_get())[0]
    camera = framing.add_camera(scene)

    def turn_to(yaw: float) -> None:
        framing.match_view(camera, framing.frame_hair(snapshot, backward, yaw, options.size, options.size))

    turn_to(0)
    lamps = [item for item in scene.objects if item.type == "LIGHT"]
    if options.create_lights or not lamps:
        bpy.data.batch_remove(lamps)
        create_lights(scene, snapshot, snapshot.styles[0], facing(backward))
    start = clock()
    bake(bpy.context.evaluated_depsgraph_get(), facing(backward))
    seconds, pictures = clock() - start, []
    scene.cycles.seed, scene.cycles.use_denoising, scene.render.film_transparent = 1, True, True
    for yaw in options.yaws:
        turn_to(yaw)
        pictures.append(render_cycles(options.size, options.samples))
    return pictures, seconds


def neural_picture(options: argparse.Namespace, look: str, yaw: float) -> Image.Image:
    style = Style.of(load_look(look))
    return api.render(api.shoot(options.groom, (options.size,) * 2, yaw, restyle=lambda _: style, hair_only=True))


def main(options: argparse.Namespace) -> None:
    errors: dict[float, dict[str, float]] = {yaw: {} for yaw in options.yaws}
    options.groom, times = options.groom or inputs.demo(), []
    for look in options.looks:
        with quiet(), stored_settings():
            pictures, seconds = baked_pictures(options, look)
        times.append(seconds)
        for yaw, cycles in zip(options.yaws, pictures, strict=True):
            neural = neural_picture(options, look, yaw)
            hair = np.array(neural)[..., 3] > 0.95 * 255
            wanted, got = (rgb2lab(np.array(picture)[hair, :3]).mean(axis=0) for picture in (neural, cycles))
            errors[yaw][look] = float(np.linalg.norm(got - wanted))
            if options.output:
                api.save_picture(neural, options.output / f"{look}-{yaw:g}-neural.png")
                api.save_picture(cycles, options.output / f"{look}-{yaw:g}-cycles.png")
    for yaw, by_look in errors.items():
        worst = max(by_look, key=by_look.__getitem__)
        report(f"{yaw:g}° from the side of the bake: the mean of the looks", np.mean([*by_look.values()]), "dE76")
        report(f"The worst, {worst}", by_look[worst], "dE76")
    report("A bake", np.median(times), "s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groom", type=Path, nargs="?", help="one with no lamps gets those of Create Lights")
    parser.add_argument("--looks", nargs="+", default=built_in_looks())
    parser.add_argument("--yaws", type=float, nargs="+", default=(0, 25), help="degrees from the side of the fit")
    parser.add_argument("--create-lights", action="store_true", help="in place of the file's own lamps")
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--samples", type=int, default=16)
    parser.add_argument("--threads", type=int, default=0, help="of Cycles; all by default")
    parser.add_argument("-o", "--output", type=Path, help="a folder for the pictures")
    run(lambda: main(parser.parse_args()))
