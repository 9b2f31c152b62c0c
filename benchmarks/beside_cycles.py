"""The demo portrait with neural hair, beside Cycles with the baked material, and the time that each takes.

Hairlight's first time covers opening the file, the head in Cycles at the file's samples, and the hair; its second is
that of another look on the same shot. Cycles' time is the render alone, denoised as in the file, without the bake.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import bpy
from bake import open_in_look, render_cycles
from PIL import Image, ImageDraw, ImageFont

from hairlight import api
from hairlight.capture.baking import bake
from hairlight.core.look import DEFAULT, built_in_looks, load_look
from hairlight.core.style import Style
from hairlight.core.view import facing
from hairlight.stills.opening import quiet
from hairlight.stills.shot import stored_settings

SIDE, SAMPLES, CAPTION = 512, 64, 40
OUTPUT = Path(__file__).resolve().parent.parent / "docs" / "images" / "beside-cycles.jpg"

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def neural(blend: Path, look: str) -> tuple[Image.Image, str]:
    api.engine("auto")
    style = Style.of(load_look(look))
    shot, shooting = timed(lambda: api.shoot(blend, (SIDE, SIDE), restyle=lambda _: style, use_camera=True))
    picture, rendering = timed(lambda: api.render(shot))
    _, restyling = timed(lambda: api.render(shot, next(name for name in built_in_looks() if name != look)))
    return picture, f"Hairlight: {shooting + rendering:.0f} s with the head, then {restyling:.2f} s a look"


def cycles(blend: Path, look: str, threads: int) -> tuple[Image.Image, str]:
    with quiet(), stored_settings():
        backward = open_in_look(blend, look, threads)
        bake(bpy.context.evaluated_depsgraph_get(), facing(backward))
        picture, seconds = timed(lambda: render_cycles(SIDE, SAMPLES))
    return picture, f"Cycles, baked material, {SAMPLES} samples: {seconds:.0f} s"


def main(options: argparse.Namespace) -> None:
    sheet = Image.new("RGB", (2 * SIDE, SIDE + CAPTION), (24, 25, 28))
    halves = neural(options.blend, options.look), cycles(options.blend, options.look, options.threads)
    for index, (picture, caption) in enumerate(halves):
        sheet.paste(picture, (index * SIDE, 0))
        centre = (index + 0.5) * SIDE, SIDE + CAPTION / 2
        ImageDraw.Draw(sheet).text(centre, caption, "white", ImageFont.load_default(18), anchor="mm")
        print(caption)
    api.save_picture(sheet, options.output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blend", type=Path, help="the demo.blend that `hairlight demo` writes")
    parser.add_argument("--look", default=DEFAULT, choices=built_in_looks())
    parser.add_argument("--threads", type=int, default=0, help="of the bake and the Cycles picture; all by default")
    parser.add_argument("-o", "--output", type=Path, default=OUTPUT)
    main(parser.parse_args())
