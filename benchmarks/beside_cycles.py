"""A portrait beside Cycles.

The demo at 512 x 512. Hairlight's first time covers opening the file, the head in Cycles at the file's samples, and the
hair; its second is that of another look on the same shot. Cycles' time is the render alone, with the baked material at
64 samples, denoised as in the file. `python benchmarks/beside_cycles.py -o docs/images/beside-cycles.jpg` makes this
picture:

![Hairlight beside Cycles at 64 samples, with both times](images/beside-cycles.jpg)
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import bpy
import inputs
from bake import open_in_look, render_cycles
from figures import clock, report, run
from PIL import Image, ImageDraw, ImageFont

from hairlight import api
from hairlight.capture.baking import bake
from hairlight.core.look import built_in_looks, load_look
from hairlight.core.style import Style
from hairlight.core.view import facing
from hairlight.stills.opening import quiet
from hairlight.stills.shot import stored_settings

SUITE = "slow"
SIDE, SAMPLES, CAPTION = 512, 64, 40

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = clock()
    return work(), clock() - start


def neural(blend: Path, look: str) -> tuple[Image.Image, float, float]:
    api.engine("auto")
    style = Style.of(load_look(look))
    shot, shooting = timed(lambda: api.shoot(blend, (SIDE, SIDE), restyle=lambda _: style, use_camera=True))
    picture, rendering = timed(lambda: api.render(shot))
    _, restyling = timed(lambda: api.render(shot, next(name for name in built_in_looks() if name != look)))
    return picture, shooting + rendering, restyling


def cycles(blend: Path, look: str, threads: int) -> tuple[Image.Image, float]:
    with quiet(), stored_settings():
        backward = open_in_look(blend, look, threads)
        bake(bpy.context.evaluated_depsgraph_get(), facing(backward))
        return timed(lambda: render_cycles(SIDE, SAMPLES))


def main(options: argparse.Namespace) -> None:
    sheet = Image.new("RGB", (2 * SIDE, SIDE + CAPTION), (24, 25, 28))
    ours, whole, restyling = neural(inputs.demo(), options.look)
    traced, tracing = cycles(inputs.demo(), options.look, options.threads)
    report("The portrait, with its head", whole, "s", ("Cycles", tracing))
    report("Another look", restyling, "s", ("Cycles", tracing))
    halves = (
        (ours, f"Hairlight: {whole:.0f} s with the head, then {restyling:.2f} s a look"),
        (traced, f"Cycles, baked material, {SAMPLES} samples: {tracing:.0f} s"),
    )
    for index, (picture, caption) in enumerate(halves):
        sheet.paste(picture, (index * SIDE, 0))
        centre = (index + 0.5) * SIDE, SIDE + CAPTION / 2
        ImageDraw.Draw(sheet).text(centre, caption, "white", ImageFont.load_default(18), anchor="mm")
    if options.output:
        api.save_picture(sheet, options.output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--look", default="copper", choices=built_in_looks())
    parser.add_argument("--threads", type=int, default=0, help="of the bake and the Cycles picture; all by default")
    parser.add_argument("-o", "--output", type=Path, help="gets the picture")
    run(lambda: main(parser.parse_args()))
