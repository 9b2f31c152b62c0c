"""How close rendered hair is to its reference in color.

Usage: python benchmarks/color.py PHOTOS GROOM..., where PHOTOS holds images/ and the true hair masks in masks/.
"""

import sys
from pathlib import Path

import numpy as np
from lab import to_lab
from PIL import Image

from hairlight import api
from hairlight.core.errors import HairlightError


def thirds(rgb: np.ndarray) -> np.ndarray:
    """The mean Lab color of the darkest, the middle and the lightest third of the pixels."""
    lab = to_lab(rgb)
    return np.array([part.mean(axis=0) for part in np.array_split(lab[np.argsort(lab[:, 0])], 3)])


def main(photos: Path, grooms: list[Path]) -> None:
    references = []
    for path in sorted((photos / "images").iterdir()):
        mask = np.array(Image.open(photos / "masks" / f"{path.stem}.png")) > 0
        try:
            references.append((api.look_from_photo(path), thirds(np.array(Image.open(path).convert("RGB"))[mask])))
        except HairlightError as error:
            print(error)
    for groom in grooms:
        errors = []
        for yaw in (0, 150):
            shot = api.shoot(groom, (512, 512), yaw, hair_only=True)
            for look, expected in references:
                pixels = np.array(api.render(shot, look))
                errors.append(np.linalg.norm(thirds(pixels[pixels[..., 3] > 127][:, :3]) - expected, axis=1).mean())
        print(f"{groom.name}: mean {np.mean(errors):.2f} dE76, worst {np.max(errors):.2f}, {len(references)} photos")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
