"""The formats that the command line writes, and the names of an animation's files."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import HairlightError

# Each suffix with Blender's names for its format, or for its container and codec.
PICTURES = {".png": "PNG", ".webp": "WEBP", ".tif": "TIFF", ".tiff": "TIFF", ".jpg": "JPEG", ".jpeg": "JPEG"}
FRAMES = {**PICTURES, ".exr": "OPEN_EXR"}
VIDEOS = {".mp4": ("MPEG4", "H264"), ".mov": ("QUICKTIME", "H264"), ".mkv": ("MKV", "H264"), ".webm": ("WEBM", "WEBM")}
OPAQUE = (".jpg", ".jpeg", ".mp4", ".mov", ".mkv")
QUALITY = 95


@dataclass(frozen=True)
class Outputs:
    suffix: str
    paths: dict[int, Path]  # by frame
    is_still: bool


def check_output(path: Path, suffixes: Collection[str], transparent: bool) -> None:
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise HairlightError(f"Cannot write {path}: a picture's name ends in one of {', '.join(suffixes)}.")
    if transparent and suffix in OPAQUE:
        raise HairlightError(f"Cannot write {path}: {FRAMES.get(suffix, 'H.264')} has no transparency.")


def output_paths(output: Path, frames: Sequence[int] | None, transparent: bool) -> Outputs:
    """With no `frames`, a still. A name with no suffix is a folder for PNG frames."""
    if frames is None:
        if output.suffix.lower() in VIDEOS:
            raise HairlightError(f"Cannot write {output}: a video needs a range of frames or a turntable.")
        check_output(output, FRAMES, transparent)
        return Outputs(output.suffix.lower(), {0: output}, True)
    if not frames:
        raise HairlightError(f"Cannot write {output}: there are no frames to render.")
    output = output if output.suffix else output / "####.png"
    check_output(output, [*FRAMES, *VIDEOS], transparent)
    suffix = output.suffix.lower()
    return Outputs(suffix, {frame: output if suffix in VIDEOS else _numbered(output, frame) for frame in frames}, False)


def _numbered(path: Path, frame: int) -> Path:
    """As in Blender: the last run of # is the number, or else four digits end the name."""
    stem = path.stem if "#" in path.stem else f"{path.stem}####"
    return path.with_name(re.sub(r"#+(?=[^#]*$)", lambda run: f"{frame:0{len(run[0])}}", stem) + path.suffix)
