"""The options that choose a look and adjust it."""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.slots import SLOTS

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.style import Style

CONTROLS = ("swatch", "root", "tip", "exposure", "gloss", "contrast", "light", "turn", "tilt", "seed")


def _dye(text: str) -> tuple[float, ...]:
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}([0-9a-fA-F]{2})?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a color such as '#a04020'")
    return tuple(byte / 255 for byte in bytes.fromhex(text.removeprefix("#").ljust(8, "f")))


def add_style_options(parser: argparse.ArgumentParser, has_strands: bool = True) -> None:
    group = parser.add_argument_group("the look (a SOURCE is a photo, a look file or a built-in look's name)")
    main = group.add_mutually_exclusive_group()
    main.add_argument("--reference", type=Path, metavar="PHOTO", help="a photo of hair")
    main.add_argument("--look", metavar="NAME|FILE", help="a built-in or saved look")
    for slot in SLOTS:
        group.add_argument(f"--{slot}-from", metavar="SOURCE", help=f"take the {slot} alone from here")
        group.add_argument(f"--{slot}-blend", type=_blend, metavar="SOURCE:SHARE", help="and go that far toward this")
    group.add_argument("--color", dest="swatch", type=_dye, metavar="#RRGGBB[AA]", help="the mean color; AA weakens it")
    group.add_argument("--exposure", type=float, metavar="STOPS", help="-6 to 6 (0)")
    group.add_argument("--gloss", type=float, help="0 to 3 (1)")
    group.add_argument("--contrast", type=float, help="0 to 3 (1)")
    group.add_argument("--surprise", dest="seed", type=int, metavar="SEED", help="draw a random look")
    group.add_argument("--turn", type=float, metavar="DEG", help="move the photo's light to the right")
    group.add_argument("--tilt", type=float, metavar="DEG", help="and upward")
    if has_strands:
        group.add_argument("--root-color", dest="root", type=_dye, metavar="#RRGGBB[AA]")
        group.add_argument("--tip-color", dest="tip", type=_dye, metavar="#RRGGBB[AA]")
        group.add_argument(
            "--light", choices=("camera", "world", "scene"), help="fix the photo's light, or use the file's lamps"
        )


def _blend(text: str) -> tuple[str, float]:
    source, _, share = text.rpartition(":")
    if not (source and re.fullmatch(r"0?\.\d+|[01](\.0*)?", share)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a source and a share from 0 to 1, such as copper:0.3")
    return source, float(share)


def source_paths(options: argparse.Namespace) -> list[Path]:
    named = [options.reference, options.look, *(getattr(options, f"{slot}_from") for slot in SLOTS)]
    named += [blend[0] for slot in SLOTS if (blend := getattr(options, f"{slot}_blend"))]
    return [Path(name) for name in named if name]


def restyling(options: argparse.Namespace) -> "Callable[[Style], Style]":
    """What the options do to a groom's style. Every source is read, and every value checked, before it returns."""
    from .. import api
    from ..core.look import load_look, stored_or_default
    from ..core.style import Slot, Style

    main = None if options.look is None else load_look(options.look)
    if options.reference:
        main = api.look_from_photo(options.reference, options.device)
    firsts = {
        slot: api.look_from(n, options.device) if (n := getattr(options, f"{slot}_from")) else main for slot in SLOTS
    }
    blends = {
        slot: (api.look_from(b[0], options.device), b[1]) for slot in SLOTS if (b := getattr(options, f"{slot}_blend"))
    }
    values: dict[str, Any] = {name: v for name in CONTROLS if (v := getattr(options, name, None)) is not None}
    if "seed" in values:
        values["surprise"] = 1.0

    def restyle(style: Style) -> Style:
        style = Style.of(main) if main else style
        slots: dict[str, Any] = {
            slot: Slot(first) if (first := firsts[slot]) else getattr(style, slot) for slot in SLOTS
        }
        slots |= {slot: Slot(slots[slot].look, *blend) for slot, blend in blends.items()}
        return replace(style, **slots, **values)

    restyle(Style.of(stored_or_default("")))
    return restyle
