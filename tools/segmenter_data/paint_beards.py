"""Paints beards on clean-shaven portraits. Usage: paint_beards.py PHOTOS DATA COUNT, which writes DATA/painted."""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from sources import portraits, write_example
from tqdm import tqdm

from hairlight.faces.finding import find_faces
from hairlight.faces.styling import fit_style
from hairlight.painter.canvas import Canvas
from hairlight_dataset.beard.styles import BEARDS

COLORS = np.array([(28, 24, 22), (55, 40, 30), (95, 65, 42), (140, 80, 42), (165, 130, 88), (200, 195, 188)]) / 255
# Most real beards are like these, so half of the painted ones are.
COMMON = ("full", "boxed", "heavy-stubble", "long", "curly", "coily", "short-coily", "garibaldi", "circle", "chevron")


def main(photos: Path, data: Path, count: int) -> None:
    shaven = [s for s in portraits(photos) if s.chin == "shaven" and not s.is_held_out and "doubtful" not in s.tags]
    random, written = np.random.default_rng(0), 0
    for index in tqdm(random.permutation(len(shaven)), disable=None):
        source = shaven[index]
        photo = source.photo()
        hair, faces = source.mask("masks", photo), find_faces(photo.rgb)
        if not faces or (hair.mean() > 50 and random.random() < 0.6):  # few bearded people have long hair
            continue
        style = str(random.choice(COMMON if random.random() < 0.5 else list(BEARDS)))
        sketch = fit_style(faces[0], style, hair.shape[::-1], written, random.uniform(0.7, 1.4))
        is_own = hair.any() and "hairless" not in source.tags and random.random() < 0.5
        color = np.median(photo.rgb[hair > 0], axis=0) / 255 if is_own else random.choice(COLORS)
        canvas = Canvas(photo, torch.device("cpu"))
        canvas.repaint(replace(sketch.recolored(tuple(color.tolist())), gray=max(random.uniform(-1, 0.5), 0)))
        # The layer also holds the beard's shadow, and a mask takes in the skin between the hairs.
        cover = cv2.GaussianBlur(canvas.layer[..., 3].astype(np.float32), (0, 0), 0.8 * sketch.anchor.millimeter)
        beard = np.interp(cover, (60, 130), (0, 255)).astype(np.uint8)
        rgb, name = canvas.picture[..., :3], f"{source.name}_{style}"
        write_example(data / "painted", name, rgb, 1.5, hair=np.minimum(source.hair(photo), ~beard), beard=beard)
        if (written := written + 1) == count:
            break


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
