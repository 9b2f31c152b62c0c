"""The development photos: what each shows, which are held out, and how a data folder is written."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from hairlight.core.frame import Pixels
from hairlight.photos import Photo, open_photo
from hairlight.segmenter.matting import solve_matte

PORTRAIT_SETS = ("london", "faker", "sfhq", "beards")
TAGS = tomllib.loads(Path(__file__).with_name("portraits.toml").read_text())
LONGEST = 512


@dataclass(frozen=True)
class Source:
    path: Path
    tags: frozenset[str]
    is_held_out: bool

    @property
    def name(self) -> str:
        return f"{self.path.parts[-3]}_{self.path.stem}"

    @property
    def chin(self) -> str:
        return next(iter(self.tags & {"bearded", "stubbled"}), "shaven")

    def photo(self) -> Photo:
        return open_photo(self.path, longest=LONGEST)

    def mask(self, kind: str, photo: Photo) -> Pixels:
        """`masks` or `jaws`; empty if there is none."""
        path, size = self.path.parents[1] / kind / f"{self.path.stem}.png", (photo.rgb.shape[1], photo.rgb.shape[0])
        image = Image.open(path).convert("L") if path.exists() else Image.new("L", size)
        return np.array(image.resize(size, Image.Resampling.BOX))

    def hair(self, photo: Photo) -> Pixels:
        """A portrait's mask is too tight and too smooth, so it is moved most of the way to its matte."""
        given = self.mask("masks", photo) * np.uint8("hairless" not in self.tags)
        matte = solve_matte(photo.rgb / np.float32(255), given > 127)
        return (0.25 * given + 0.75 * 255 * (1.7 * matte - 0.15).clip(0, 1)).round().astype(np.uint8)


def sources(photos: Path, name: str, every: int) -> list[Source]:
    """One in `every` is held out, in pairs, since a London sitter has two photos."""
    found = []
    for index, path in enumerate(sorted((photos / name / "images").iterdir())):
        ending = path.stem.removeprefix("portrait_").removeprefix("beard_")
        tags = frozenset(tag for tag, sets in TAGS.items() if ending in sets.get(name, "").split())
        found.append(Source(path, tags, index // 2 % every == 0))
    return found


def portraits(photos: Path) -> list[Source]:
    return [source for name in PORTRAIT_SETS for source in sources(photos, name, 6)]


def write_example(folder: Path, name: str, rgb: Pixels, weight: float = 1, **masks: Pixels) -> None:
    """`masks` are by class."""
    for place, pixels in {"images": rgb, **masks}.items():
        (folder / place).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / place / f"{name}.png", compress_level=1)
    classes = "".join(f'{place} = "{place}"\n' for place in masks)
    (folder / "labels.toml").write_text(f"version = 1\nweight = {weight}\n{classes}")
