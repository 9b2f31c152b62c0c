"""What a data folder holds: its photos, and where each class's masks are."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import HairlightError
from ..core.files import read_toml
from ..photo_files import photos_in

STATEMENT, VERSION = "labels.toml", 1
FRAMES = "strands"  # the folder that `hairlight frames` writes
CLASSES = ("hair", "beard")
GENERATED_HAIR = 13  # in the class maps of `hairlight dataset`


@dataclass(frozen=True)
class MaskFile:
    path: Path
    number: int | None = None  # of the class, if the file is a map of classes


@dataclass(frozen=True)
class Entry:
    photo: Path
    masks: dict[str, MaskFile]  # by class
    weight: float  # how often it is drawn
    is_drawn: bool = False  # a strand frame, not a photo


def read_folder(folder: Path) -> Iterator[Entry]:
    if not folder.is_dir():
        raise HairlightError(f"The data folder {folder} does not exist.")
    if (folder / "metadata.jsonl").exists() and (folder / "train").is_dir():
        folder /= "train"  # the generator's other splits are for scoring
    places, weight = _statement(folder)
    masks = {name: {_key(file, place.path): file for file in photos_in(place.path)} for name, place in places.items()}
    images = folder / "images" if (folder / "images").is_dir() else folder
    for photo in photos_in(images):
        if photo.parent == folder / FRAMES:
            yield Entry(photo, {}, weight, is_drawn=True)
        elif not any(photo.is_relative_to(place.path) for place in places.values()):
            key = _key(photo, images)
            found = {name: MaskFile(masks[name][key], places[name].number) for name in masks if key in masks[name]}
            yield Entry(photo, found, weight)


def _key(file: Path, folder: Path) -> Path:
    return file.relative_to(folder).with_suffix("")


def _statement(folder: Path) -> tuple[dict[str, MaskFile], float]:
    """The folder of each class's masks, and the weight of the photos."""
    path = folder / STATEMENT
    if not path.exists():
        if (folder / "metadata.jsonl").exists():
            places = {"beard": MaskFile(folder / "masks"), "hair": MaskFile(folder / "classes", GENERATED_HAIR)}
        else:
            places = {"hair": MaskFile(folder / "masks")}
        return {name: place for name, place in places.items() if place.path.is_dir()}, 1
    stated = read_toml(path)
    if stated.pop("version", VERSION) != VERSION:
        raise HairlightError(f"Cannot read {path}: it is for another version of Hairlight.")
    weight = stated.pop("weight", 1)
    if not (isinstance(weight, int | float) and 0 < weight <= 1000):
        raise HairlightError(f"Cannot read {path}: its weight must be a number over 0 and up to 1000.")
    for name, place in stated.items():
        if name not in CLASSES:
            raise HairlightError(f"Cannot read {path}: {name} is none of {', '.join(CLASSES)}, weight and version.")
        if not (isinstance(place, str) and (folder / place).is_dir()):
            raise HairlightError(f"Cannot read {path}: there is no folder {place} for the {name} masks.")
    return {name: MaskFile(folder / place) for name, place in stated.items()}, weight
