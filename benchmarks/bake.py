"""How close the baked material's mean color in Cycles is to the neural hair's, for each built-in look.

The fit sees the hair from the side of the file's camera, or the front. The comparison is of whole pictures in
perspective, from that side and another, over the pixels that the neural hair fills.
A groom with no lamps gets those of Create Lights, which follow the camera.
The view transform and the bounces are the file's.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from lab import to_lab
from PIL import Image

from hairlight import api
from hairlight.capture.baking import bake, read_hair
from hairlight.capture.lamp_rig import create_lights
from hairlight.core.look import built_in_looks, load_look
from hairlight.core.style import Style
from hairlight.core.view import Matrix, facing
from hairlight.stills import framing
from hairlight.stills.opening import open_groom, quiet
from hairlight.stills.shot import stored_settings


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
    start = time.perf_counter()
    bake(bpy.context.evaluated_depsgraph_get(), facing(backward))
    seconds, pictures = time.perf_counter() - start, []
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
    for look in options.looks:
        with quiet(), stored_settings():
            pictures, seconds = baked_pictures(options, look)
        for yaw, cycles in zip(options.yaws, pictures, strict=True):
            neural = neural_picture(options, look, yaw)
            hair = np.array(neural)[..., 3] > 0.95 * 255
            wanted, got = (to_lab(np.array(picture)[hair, :3]).mean(axis=0) for picture in (neural, cycles))
            errors[yaw][look] = error = float(np.linalg.norm(got - wanted))
            print(
                f"{look:9} yaw {yaw:3g}: {error:4.1f} dE76, {wanted.round(1)} to {got.round(1)}, bake {seconds:.1f} s"
            )
            if options.output:
                api.save_picture(neural, options.output / f"{look}-{yaw:g}-neural.png")
                api.save_picture(cycles, options.output / f"{look}-{yaw:g}-cycles.png")
    for yaw, by_look in errors.items():
        worst = max(by_look, key=by_look.__getitem__)
        print(f"yaw {yaw:g}: mean {np.mean(list(by_look.values())):.2f} dE76, worst {by_look[worst]:.2f} ({worst})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groom", type=Path)
    parser.add_argument("--looks", nargs="+", default=built_in_looks())
    parser.add_argument("--yaws", type=float, nargs="+", default=(0, 25), help="degrees from the side of the fit")
    parser.add_argument("--create-lights", action="store_true", help="in place of the file's own lamps")
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--samples", type=int, default=64)
    parser.add_argument("--threads", type=int, default=0, help="of Cycles; all by default")
    parser.add_argument("-o", "--output", type=Path, help="a folder for the pictures")
    main(parser.parse_args())
