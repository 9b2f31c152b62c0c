"""The files that benchmarks work on: made once into build/bench/, or named by the runner's options."""

import os
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
from commands import HAIRLIGHT
from figures import NotRun, note
from PIL import Image, ImageOps

from hairlight.core.files import replacing

ROOT = Path(__file__).resolve().parent.parent
MADE = ROOT / "build" / "bench"
POINTS_A_STRAND = 12
BATCH = 20_000  # strands made at once, so that making them adds nothing to a benchmark's peak of memory


def given(option: str) -> list[Path]:
    """The paths of one of the runner's options."""
    if not (names := os.environ.get(f"HAIRLIGHT_BENCH_{option.upper()}")):
        return []
    note("option", option)
    return list(map(Path, names.split(os.pathsep)))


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
        random = np.random.default_rng(0)
        with path.open("wb") as file:
            file.write(struct.pack("<4s4I108x", b"HAIR", count, count * POINTS_A_STRAND, 2, POINTS_A_STRAND - 1))
            for first in range(0, count, BATCH):
                file.write(_waves(random.random((4, min(BATCH, count - first), 1))).astype("<f4").tobytes())

    return made(f"strands-{count}.hair", write)


def _waves(chance: np.ndarray) -> np.ndarray:
    (around, start, lift, length), along = chance, np.linspace(0, 1, POINTS_A_STRAND)
    around, start = (1.5 * around - 0.25) * np.pi, np.arccos(1 - 0.9 * start)
    polar = start + along * (2.6 + 0.5 * length - start)  # past the equator, the hair hangs
    radius, bent = 0.09 + 0.015 * lift * along**0.5, np.minimum(polar, np.pi / 2)
    around = around + 0.08 * np.sin(7 * polar + 3 * around) * along
    out, z = radius * np.sin(bent), radius * np.cos(bent) - 0.12 * (polar - bent)
    return np.stack([out * np.cos(around), out * np.sin(around), z], -1)


def head() -> Path:
    """A ball of 16,000 faces that fits under `strands`, as an .obj file."""

    def write(path: Path) -> None:
        polar, around = np.mgrid[0 : np.pi : 101j, 0 : 2 * np.pi : 161j]
        vertices = 0.088 * np.dstack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)])
        at = 1 + np.arange(polar.size).reshape(polar.shape)
        quads = np.dstack([at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]])
        with path.open("w") as file:
            np.savetxt(file, vertices.reshape(-1, 3), "v %f %f %f")
            np.savetxt(file, quads.reshape(-1, 4), "f %d %d %d %d")

    return made("ball.obj", write)
