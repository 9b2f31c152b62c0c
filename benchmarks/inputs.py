"""The files that benchmarks work on: made once into build/bench/, or named by the runner's options."""

import os
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from figures import NotRun
from PIL import Image, ImageOps

from hairlight.core.files import replacing

ROOT = Path(__file__).resolve().parent.parent
MADE = ROOT / "build" / "bench"
HAIRLIGHT = [sys.executable, "-m", "hairlight"]
POINTS_A_STRAND = 12


def given(option: str) -> list[Path]:
    """The paths of one of the runner's options."""
    return [Path(name) for name in os.environ.get(f"HAIRLIGHT_BENCH_{option.upper()}", "").split(os.pathsep) if name]


def demo() -> Path:
    """The demo.blend that `hairlight demo` writes. Its pictures are beside it."""
    if not (MADE / "demo" / "contact-sheet.png").exists():
        subprocess.run([*HAIRLIGHT, "demo", "-o", MADE / "demo"], check=True, capture_output=True)
    return MADE / "demo" / "demo.blend"


def grooms() -> list[Path]:
    """The demo, and those of --groom."""
    return [demo(), *given("groom")]


def portraits() -> list[Path]:
    """Those of --portrait, or else the demo's sitter. The first has dark hair."""
    return given("portrait") or [demo().with_name(f"{look}.png") for look in ("espresso", "copper", "golden")]


def photos() -> Path:
    """The folder of --photos: real photos in images/, and their true hair masks in masks/."""
    if not given("photos"):
        raise NotRun("it needs real photos, from --photos.")
    return given("photos")[0]


def made(name: str, write: Callable[[Path], object]) -> Path:
    if not (MADE / name).exists():
        with replacing(MADE / name) as partial:
            write(partial)
    return MADE / name


def photo(width: int, height: int, suffix: str = ".jpg") -> Path:
    """The first portrait at that size, with a camera's grain."""
    source = portraits()[0]

    def write(path: Path) -> None:
        with Image.open(source) as image:
            rgb = np.asarray(ImageOps.fit(image.convert("RGB"), (width, height), Image.Resampling.BICUBIC))
        grain = np.random.default_rng(0).integers(0, 5, rgb.shape, np.uint8)
        Image.fromarray(np.minimum(rgb, 251) + grain).save(path, quality=92)

    return made(f"{source.stem}-{width}x{height}{suffix}", write)


def strands(count: int) -> Path:
    """A .hair file of shoulder-length waves on a head's sphere, with Z up, in metres. More strands are thinner."""

    def write(path: Path) -> None:
        random, along = np.random.default_rng(0), np.linspace(0, 1, POINTS_A_STRAND, dtype=np.float32)
        around, start, lift, length = random.random((4, count, 1), np.float32)
        around, start = (1.5 * around - 0.25) * np.pi, np.arccos(1 - 0.9 * start)
        polar = start + along * (2.6 + 0.5 * length - start)  # past the equator, the hair hangs
        radius, bent = 0.09 + 0.015 * lift * along**0.5, np.minimum(polar, np.pi / 2)
        around = around + 0.08 * np.sin(7 * polar + 3 * around) * along
        out, z = radius * np.sin(bent), radius * np.cos(bent) - 0.12 * (polar - bent)
        points = np.stack([out * np.cos(around), out * np.sin(around), z], -1).astype("<f4")
        header = struct.pack("<4s4I108x", b"HAIR", count, count * POINTS_A_STRAND, 2, POINTS_A_STRAND - 1)
        path.write_bytes(header + points.tobytes())

    return made(f"strands-{count}.hair", write)
