"""Gives the portraits beard masks, and takes hats and beards out of their hair masks.

Usage: label_portraits.py PHOTOS RENDERS DATA, after paint_beards.py. It writes the folders shaven, stubbled,
bearded and hairless into DATA, and the same for the held-out portraits into DATA/held-out.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from sources import Source, portraits, write_example
from teacher import Lesson, Teacher
from tqdm import tqdm

from hairlight.core.frame import Pixels
from hairlight.photos import open_photo
from hairlight.training.examples import read_mask
from hairlight.training.folders import CLASSES, Entry, read_folder

WEIGHTS = {"shaven": 1.5, "stubbled": 1.5, "bearded": 3, "hairless": 2}
MADE_LESSONS = 160, 50  # of painted beards and of renders


def around(mask: Pixels, reach: float) -> tuple[slice, slice]:
    """A view of the head, given its jaw or its beard."""
    if not mask.any():
        return np.s_[:, :]
    x, y, width, height = cv2.boundingRect(mask)
    side = round(max(reach * max(width, height), 0.35 * max(mask.shape)))
    left, top = max(x + (width - side) // 2, 0), max(y + (height - side) // 2 - side // 12, 0)
    return np.s_[top : top + side, left : left + side]


def beard_room(jaw: Pixels) -> np.ndarray:
    """Where a beard can be: around the jaw and below it."""
    if not jaw.any():
        return np.ones(jaw.shape, bool)
    distance = cv2.distanceTransform(~np.maximum.accumulate(jaw, axis=0), cv2.DIST_L2, 3)
    return distance < 0.2 * max(cv2.boundingRect(jaw)[2:])


def reaching(found: np.ndarray, jaw: Pixels) -> np.ndarray:
    """The pieces that touch the jaw: a hairy chest is no beard."""
    return ndimage.binary_propagation(found & (jaw > 0), mask=found) if jaw.any() else found


def portrait_lesson(teacher: Teacher, source: Source) -> tuple[Lesson, tuple[slice, slice]]:
    photo = source.photo()
    hair, jaw = source.mask("masks", photo) / 255 * ("hairless" not in source.tags), source.mask("jaws", photo)
    room = beard_room(jaw) & (source.chin != "shaven")
    is_doubtful = (hair > 0) & room
    if "doubtful" in source.tags:
        is_doubtful |= ~room
    view = np.s_[:, :] if source.tags & {"doubtful", "hairless"} else around(jaw, 2.3)
    return teacher.lesson(photo.rgb[view], [hair[view], 0 * hair[view]], [~is_doubtful[view], ~room[view]]), view


def made_lesson(teacher: Teacher, entry: Entry) -> Lesson:
    photo = open_photo(entry.photo)
    masks = [read_mask(entry.masks[name], photo) for name in CLASSES]
    view = around(masks[1], 2.3)
    everywhere = np.ones(masks[0][view].shape)
    return teacher.lesson(photo.rgb[view], [mask[view] / 255 for mask in masks], [everywhere, 3 * everywhere])


def write_portrait(data: Path, source: Source, view: tuple[slice, slice], answer: np.ndarray | None) -> None:
    photo = source.photo()
    hair, beard = source.hair(photo), np.zeros(photo.rgb.shape[:2], np.uint8)
    if answer is not None:
        firm = np.interp(answer, (0.15, 0.5), (0, 255)).astype(np.uint8)  # it is shy of what it has not seen
        if "doubtful" in source.tags:
            hair = np.minimum(firm[0], np.maximum(hair, np.uint8(255) * (answer[0] > 0.6)))
        if source.chin != "shaven":
            beard[view] = firm[1]
            beard *= reaching(beard > 0, source.mask("jaws", photo))
            hair = np.minimum(hair, ~cv2.dilate(beard, np.ones((5, 5))))
    kind = "hairless" if "hairless" in source.tags and source.chin == "shaven" else source.chin
    folder = data / "held-out" / kind if source.is_held_out else data / kind
    write_example(folder, source.name, photo.rgb, WEIGHTS[kind], hair=hair, beard=beard)


def main(photos: Path, renders: Path, data: Path) -> None:
    teacher, everyone = Teacher(), portraits(photos)
    seen = [source for index, source in enumerate(everyone) if source.tags or index % 6 == 3]
    lessons = {source: portrait_lesson(teacher, source) for source in tqdm(seen, disable=None)}
    course = [lesson for source, (lesson, _) in lessons.items() if not source.is_held_out]
    for folder, count in zip((data / "painted", renders), MADE_LESSONS, strict=True):
        entries = list(read_folder(folder))
        course += [made_lesson(teacher, entries[i]) for i in np.random.default_rng(0).permutation(len(entries))[:count]]
    teacher.learn(course, 500)
    for source in tqdm(everyone, disable=None):
        lesson, view = lessons.get(source, (None, np.s_[:, :]))
        answer = teacher.answer(lesson, *source.photo().rgb[view].shape[1::-1]) if lesson else None
        write_portrait(data, source, view, answer)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
