"""Photos with their masks, decoded once into files that training maps into memory."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ..core.errors import HairlightError
from ..core.files import explained, replacing
from ..photos import Photo, open_photo
from .folders import CLASSES, Entry, MaskFile, read_folder

LEAST_PIXELS = 48**2  # of hair and beard
LEAST_DETAIL = 1.5  # the mean size of the Laplacian inside the hair, in gray levels

Labeller = Callable[[Photo], Sequence[NDArray[np.uint8]]]  # a mask for each of CLASSES


@dataclass(frozen=True)
class Wants:
    longest: int  # the side that larger photos are reduced to
    trusts_masks: bool = False  # keeps whatever comes with a mask: a bald head teaches a segmenter too
    choose: Callable[[list[Entry], Callable[[str], None]], list[Entry]] = lambda entries, say: entries  # before reading
    takes_frames: bool = False


@dataclass(frozen=True)
class Example:
    source: Path  # the photo
    labelled: tuple[bool, ...]  # whether the mask of each of CLASSES is known; an unknown one is all 0
    weight: float
    decoded: Path
    is_drawn: bool = False

    def pixels(self) -> NDArray[np.uint8]:
        """(H, W, 5), read-only: red, green, blue, hair and beard. Of a strand frame, its four channels."""
        return np.load(self.decoded, mmap_mode="r")


def load_examples(
    folders: Sequence[Path], wants: Wants, cache: Path, labeller: Labeller, say: Callable[[str], None]
) -> list[Example]:
    """`labeller` finds the masks of photos that have none. What is left out is told to `say`."""
    entries = [each for folder in folders for each in read_folder(folder) if wants.takes_frames or not each.is_drawn]
    entries = wants.choose(entries, say)
    examples, frames, faults, has_hair = [], [], Counter[str](), False
    for entry in tqdm(entries, "Reading", unit=" photos", leave=False, disable=None):
        try:
            example = _example(entry, wants.longest, cache, labeller)
        except _Unreadable as error:
            say(f"{error} It is skipped.")
            faults["unreadable"] += 1
            continue
        if entry.is_drawn:
            frames.append(example)
            continue
        is_trusted = wants.trusts_masks and bool(entry.masks)
        fault = None if is_trusted and has_hair else _fault(example.pixels())
        has_hair |= fault is None
        if fault and not is_trusted:
            faults[fault] += 1
        else:
            examples.append(example)
    left_out = f" (left out: {', '.join(f'{count} {fault}' for fault, count in faults.items())})" if faults else ""
    photos = [entry for entry in entries if not entry.is_drawn]
    if not has_hair:
        names = " or ".join(map(str, folders))
        raise HairlightError(f"There is no usable hair in {names}, among {len(photos)} photos{left_out}.")
    unmasked = sum(not entry.masks for entry in photos)
    found = f"; the segmenter looked for the hair in the {unmasked} that have no mask" if unmasked else ""
    drawn = f" and {len(frames)} strand frames" if frames else ""
    say(f"Using {len(examples)} of {len(photos)} photos{drawn}{left_out}{found}.")
    return examples + frames


def draw(examples: Sequence[Example], random: np.random.Generator, count: int) -> list[Example]:
    weights = np.array([example.weight for example in examples], float)
    return [examples[index] for index in random.choice(len(examples), count, p=weights / weights.sum())]


class _Unreadable(Exception):
    """A photo or a mask, unlike a full disk, spoils only itself."""


def _example(entry: Entry, longest: int, cache: Path, labeller: Labeller) -> Example:
    try:
        with explained("read", entry.photo):
            files = [entry.photo, *(mask.path for mask in entry.masks.values())]
            stamps = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        decoded = cache / f"{hashlib.sha256(ascii((stamps, list(entry.masks), longest)).encode()).hexdigest()[:24]}.npy"
        photo = None if decoded.exists() else open_photo(entry.photo, longest=longest)
        masks = _given_masks(entry, photo) if photo else []
    except HairlightError as error:
        raise _Unreadable(error) from error
    if photo:
        with replacing(decoded) as partial:
            np.save(partial, np.dstack([photo.rgb, *(masks or labeller(photo))]))
    labelled = tuple(name in entry.masks or not entry.masks for name in CLASSES)
    return Example(entry.photo, labelled, entry.weight, decoded, entry.is_drawn)


def _given_masks(entry: Entry, photo: Photo) -> list[NDArray[np.uint8]]:
    if not entry.is_drawn:
        return [read_mask(entry.masks.get(name), photo) for name in CLASSES] if entry.masks else []
    if photo.alpha is None:
        raise HairlightError(f"Cannot use {entry.photo}: it has no alpha channel, so it is not a strand frame.")
    return [photo.alpha]


def read_mask(file: MaskFile | None, photo: Photo) -> NDArray[np.uint8]:
    height, width = photo.rgb.shape[:2]
    if file is None:
        return np.zeros((height, width), np.uint8)
    opened = open_photo(file.path)
    mask = opened.rgb.max(axis=2) if opened.alpha is None else opened.alpha
    if abs(mask.shape[1] / mask.shape[0] * height / width - 1) > 0.03:
        raise HairlightError(f"Cannot use {file.path}: it has not the shape of its photo.")
    if file.number is not None:  # with the scalp that shows between the strands
        mask = cv2.morphologyEx((mask == file.number) * np.uint8(255), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    elif mask.max() == 1:  # many tools save masks as 0 and 1
        mask = mask * np.uint8(255)
    return np.asarray(cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA))


def _fault(pixels: NDArray[np.uint8]) -> str | None:
    hair = (np.maximum(pixels[..., 3], pixels[..., 4]) > 127).astype(np.uint8)
    if np.count_nonzero(hair) < LEAST_PIXELS:
        return "with tiny hair or none"
    detail = np.abs(cv2.Laplacian(np.ascontiguousarray(pixels[..., 1]), cv2.CV_16S))
    return "with blurred hair" if cv2.mean(detail, cv2.erode(hair, np.ones((5, 5))))[0] < LEAST_DETAIL else None
