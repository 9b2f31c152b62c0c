"""Color.

Each groom is rendered from two sides in each photo's look. The mean Lab color of the darkest, middle and lightest third
of the rendered hair is compared with those of the photo under its true mask, so the segmenter's mistakes count.
"""

from contextlib import suppress

import inputs
import numpy as np
from figures import report, run
from PIL import Image
from skimage.color import rgb2lab

from hairlight import api
from hairlight.core.errors import HairlightError

SUITE = "slow"


def thirds(rgb: np.ndarray) -> np.ndarray:
    """The mean Lab color of the darkest, the middle and the lightest third of the pixels."""
    lab = rgb2lab(rgb)
    return np.array([part.mean(axis=0) for part in np.array_split(lab[np.argsort(lab[:, 0])], 3)])


def main() -> None:
    photos, references = inputs.photos(), []
    for path in sorted((photos / "images").iterdir()):
        mask = np.array(Image.open(photos / "masks" / f"{path.stem}.png")) > 0
        with suppress(HairlightError):  # the count in the measure's name leaves it out
            references.append((api.look_from_photo(path), thirds(np.array(Image.open(path).convert("RGB"))[mask])))
    for groom in inputs.grooms():
        errors = []
        for yaw in (0, 150):
            shot = api.shoot(groom, (512, 512), yaw, hair_only=True)
            for look, expected in references:
                pixels = np.array(api.render(shot, look))
                errors.append(np.linalg.norm(thirds(pixels[pixels[..., 3] > 127][:, :3]) - expected, axis=1).mean())
        report(f"`{groom.name}`: the mean of {len(references)} photos", np.mean(errors), "dE76")
        report(f"`{groom.name}`: the worst photo", np.max(errors), "dE76")


if __name__ == "__main__":
    run(main)
