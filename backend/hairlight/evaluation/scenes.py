"""Held-out grooms, each in the look of a photo. What does not depend on the weights is drawn once and kept."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from safetensors.numpy import load_file, save

from ..core.errors import HairlightError
from ..core.files import explained, write_file
from ..core.frame import COVERAGE, Pixels, StrandFrame
from ..core.look import Look
from ..core.style import Style
from ..recognizer.classifier import STYLES
from ..recognizer.labels import GROWN, style_of
from .grooms import HELD_OUT, GroomFile, Grown, Pose, draw, opened
from .patches import Mask, RealHair, Sampling, scale_for
from .tracing import trace

VERSION = 1  # of what is kept
FIRST_SPAN = 400  # pixels, at which a groom is drawn to learn its size
YAWS, PITCHES = (90, 270), (0, 20)  # from the front, little hair is a patch wide


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    photo: RealHair
    look: Look
    frame: StrandFrame
    sampling: Sampling
    traced: dict[str, Pixels]  # the sampling's window; see `trace`


def cast(
    photos: Sequence[RealHair], count: int, files: Sequence[GroomFile]
) -> list[tuple[Grown | GroomFile, RealHair]]:
    """`count` grown grooms that take the seven styles in turn, then the files. Each has a photo of its own.

    It is one of the groom's style, where the photos' names say.
    """
    left, pairs = [photos[index] for index in np.random.default_rng(0).permutation(len(photos))], []
    for number in range(count + len(files)):
        turn, style = divmod(number, len(STYLES))
        names = GROWN[STYLES[style]]
        groom = Grown(names[turn % len(names)], HELD_OUT + 1 + number) if number < count else files[number - count]
        photo = next((photo for photo in left if number < count and style_of(photo.source) == style), left[0])
        left.remove(photo)
        pairs.append((groom, photo))
    return pairs


def make_scene(
    groom: Grown | GroomFile,
    photo: RealHair,
    encode: Callable[[bytes, str], Look],
    samples: int,
    device: str,
    cache: Path,
) -> Scene:
    look, key = encode(photo.swatch, photo.source.stem), _key(groom, photo, samples)
    kept = cache / f"{key.hex()[:24]}.safetensors"
    if not kept.exists():
        random = np.random.default_rng(list(str(groom).encode(errors="replace")))
        pose = Pose(Style.of(look), random.uniform(*YAWS), random.uniform(*PITCHES), FIRST_SPAN)
        with opened(groom):
            scale = scale_for(hair_of(draw(str(groom), [pose])[0][1]))
            [(view, frame)] = draw(str(groom), [replace(pose, span=FIRST_SPAN * min(scale, 3))])
            window = _sampling(groom, frame).window
            box = window._replace(left=window.left + frame.box.left, top=window.top + frame.box.top)
            traced = trace(look, view, box, samples, device)
        values = {field.name: getattr(frame, field.name) for field in fields(frame)} | traced
        write_file(
            kept, save({name: np.array(value, order="C") for name, value in values.items() if value is not None})
        )
    arrays = load_file(kept)
    traced = {kind: arrays.pop(kind) for kind in ("denoised", "noisy")}
    stored: dict[str, Any] = {
        name: x if x.ndim > 1 else tuple(x.tolist()) if x.ndim else x.item() for name, x in arrays.items()
    }
    frame = StrandFrame(**stored)
    return Scene(str(groom), photo, look, frame, _sampling(groom, frame), traced)


def _sampling(groom: Grown | GroomFile, frame: StrandFrame) -> Sampling:
    if not (sampling := Sampling.of(hair_of(frame))):
        raise HairlightError(f"The hair of {groom} is too sparse to cut patches from.")
    return sampling


def hair_of(frame: StrandFrame) -> Mask:
    """With the small gaps between strands, as the mask of a photo has them."""
    covered = (frame.pixels[..., COVERAGE] > 127).astype(np.uint8)
    return cv2.morphologyEx(covered, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)) > 0


def _key(groom: Grown | GroomFile, photo: RealHair, samples: int) -> bytes:
    digest = hashlib.sha256(json.dumps([VERSION, str(groom), samples]).encode() + photo.patches.tobytes())
    for path in filter(None, (groom.path, groom.head)) if isinstance(groom, GroomFile) else ():
        with explained("read", path), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()
