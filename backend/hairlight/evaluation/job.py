"""What the evaluation of any model is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from tqdm import tqdm

from ..core.files import write_file
from ..core.frame import Pixels
from ..engine import Engine
from ..png import encode_png
from ..training.examples import Example, Wants, load_examples

LONGEST = 1024  # the side that larger photos are reduced to
SHEET_ROWS, CAPTION, GAP = 8, 24, 4
PAPER = (82, 85, 91)

Item = TypeVar("Item")


@dataclass(frozen=True)
class Job:
    data: Sequence[Path]
    output: Path
    engine: Engine
    most_photos: int | None
    say: Callable[[str], None]

    @property
    def cache(self) -> Path:
        return self.output / "cache"

    def examples(self, longest: int = LONGEST, **wants: Any) -> list[Example]:
        """Read as for training; see `Wants`."""
        return load_examples(
            self.data, Wants(longest, **wants), self.cache, lambda photo: self.engine.segmenter.mattes(photo), self.say
        )

    def some(self, items: Sequence[Item], most: int | None = None) -> list[Item]:
        """As many as the user asked for, or else `most`, taken evenly."""
        count = min(self.most_photos or most or len(items), len(items))
        return [items[index * len(items) // count] for index in range(count)]

    def write_sheet(self, name: str, rows: Sequence[dict[str, Pixels]]) -> None:
        """RGB pictures at their own size, each under its caption."""
        lefts = np.cumsum([0, *np.max([[x.shape[1] + GAP for x in row.values()] for row in rows], axis=0)]).tolist()
        tops = np.cumsum([0, *(CAPTION + max(map(len, row.values())) for row in rows)]).tolist()
        sheet, font = Image.new("RGB", (lefts[-1], tops[-1]), PAPER), ImageFont.load_default(14)
        for top, row in zip(tops, rows, strict=False):
            for left, (caption, picture) in zip(lefts, row.items(), strict=False):
                sheet.paste(Image.fromarray(picture), (left, top + CAPTION))
                ImageDraw.Draw(sheet).text((left + 2, top + 5), caption, "white", font)
        write_file(self.output / f"{name}.png", encode_png(np.asarray(sheet)))


def counted(items: Sequence[Item], what: str) -> Iterable[Item]:
    return tqdm(items, what, leave=False, disable=None)


def is_shown(number: int, count: int) -> bool:
    """Picks at most SHEET_ROWS, evenly."""
    return number % -(-count // SHEET_ROWS) == 0
