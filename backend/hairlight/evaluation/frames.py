"""Draws CG strand frames, which the renderer trains on beside photos."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.scalp.styles import SCALP_STYLES

from ..core.files import write_file
from ..core.look import built_in_looks, load_look
from ..core.style import Style
from ..png import encode_png
from .grooms import HELD_OUT, GroomFile, Grown, Pose, draw, opened

SIDE = 512
VIEWS = 4  # of each groom that is grown or opened
BEARD_EVERY = 7  # grooms
SHORTEST_BEARD = 8  # millimetres; stubble is all outline


def write_frames(
    folder: Path | str,
    count: int,
    grooms: Sequence[Path | str] = (),
    seed: int = 0,
    progress: Callable[[int], object] = lambda _: None,
) -> list[Path]:
    """Writes folder/strands/NNNNN.png, from varied sides and in varied light; without `grooms`, of grown ones.

    Each holds the RGBA of `StrandFrame.pixels`. Frames that are there already are kept, and `progress` is told how many
    more are done. It replaces the scene that bpy has open.
    """
    paths = [Path(folder, "strands", f"{number:05}.png") for number in range(count)]
    for number, first in enumerate(range(0, count, VIEWS)):
        batch = paths[first : first + VIEWS]
        if not all(path.exists() for path in batch):
            random = np.random.default_rng([seed, number])
            groom = GroomFile(Path(grooms[number % len(grooms)])) if grooms else _grown(number, random)
            poses = _poses(isinstance(groom, Grown) and groom.is_beard, random)[: len(batch)]
            with opened(groom):
                drawn = draw(str(groom), poses)
            for path, (view, frame) in zip(batch, drawn, strict=True):
                picture, margin = Image.new("RGBA", (SIDE, SIDE)), (SIDE - view.width) // 2
                picture.paste(Image.fromarray(frame.pixels), (frame.box.left + margin, frame.box.top + margin))
                write_file(path, encode_png(np.asarray(picture)))
        progress(len(batch))
    return paths


def _grown(number: int, random: np.random.Generator) -> Grown:
    seed, (beards, place) = int(random.integers(HELD_OUT)), divmod(number, BEARD_EVERY)
    if place == BEARD_EVERY - 1:
        long = [name for name, style in BEARDS.items() if max(mm for _, mm in style.lengths) >= SHORTEST_BEARD]
        return Grown(str(random.choice(long)), seed, is_beard=True)
    # A stride that shares no factor with the number of styles mixes long and short ones from the start.
    return Grown(list(SCALP_STYLES)[(number - beards) * 7 % len(SCALP_STYLES)], seed)


def _poses(is_beard: bool, random: np.random.Generator) -> list[Pose]:
    spread = (np.arange(VIEWS) + random.random(VIEWS)) / VIEWS - 0.5
    poses = []
    for yaw in random.permutation(spread) * (150 if is_beard else 360):
        style = Style.of(load_look(str(random.choice(built_in_looks()))))
        style = replace(style, turn=random.uniform(-60, 60), tilt=random.uniform(-20, 20))
        pitch = random.uniform(-20, 10) if is_beard else random.uniform(-5, 30)
        poses.append(Pose(style, yaw, pitch, int(random.integers(250, 500))))
    return poses
