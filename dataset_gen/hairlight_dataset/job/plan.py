"""All that decides what a dataset holds."""

import os
import re
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from hairlight.core.errors import HairlightError
from hairlight.core.pigment import MAX_COLORS

from ..beard.styles import BEARDS
from ..engines import ENGINES

MAX_SAMPLES = 1_000_000
USUAL_IDENTITIES = 20
RANGES = {
    "lengths": (1, 50),
    "colors": (1, MAX_COLORS),
    "views": (1, 361),
    "size": (32, 4096),
    "quality": (1, 4096),
    "seed": (0, 2**63 - 1),
}


@dataclass(frozen=True)
class Plan:
    """Every style at every length, in every color and from every view. The default is the paper's 30,400 samples."""

    styles: int | Sequence[str] = len(BEARDS)  # the first so many, or their names
    lengths: int = 4
    colors: int = 8
    views: int = 19
    size: int = 512
    engine: str = "cycles"
    quality: int = 16
    seed: int = 0
    identities: int | None = None  # by default one for each style, up to 20; never more than there are beards
    clean_shaven: float = 0.0  # the share of all samples; they come on top of the bearded ones
    validation: float = 0.0  # the share of the identities
    test: float = 0.0
    hdris: Path | None = None
    head: Path | None = None

    def __post_init__(self) -> None:
        self._settle(styles=_styles(self.styles), hdris=_path("hdris", self.hdris), head=_path("head", self.head))
        self._settle(**{name: _whole(name, getattr(self, name), *limits) for name, limits in RANGES.items()})
        self._settle(**{name: _share(name, getattr(self, name)) for name in ("clean_shaven", "validation", "test")})
        if self.engine not in ENGINES:
            raise _refusal("engine", " or ".join(ENGINES), self.engine)
        if self.validation + self.test >= 1:
            raise HairlightError("The plan's validation and test shares leave nothing to train on.")
        if len(self) > MAX_SAMPLES:
            raise HairlightError(f"The plan has {len(self):,} samples, and the limit is {MAX_SAMPLES:,}.")
        self._settle(identities=self._usable_identities())

    def __len__(self) -> int:
        share = self.clean_shaven
        return self.bearded + (max(round(self.bearded * share / (1 - share)), 1) if share else 0)

    @property
    def style_names(self) -> tuple[str, ...]:
        assert isinstance(self.styles, tuple)
        return self.styles

    @property
    def beards(self) -> int:
        return len(self.style_names) * self.lengths

    @property
    def bearded(self) -> int:
        """The number of samples with a beard."""
        return self.beards * self.colors * self.views

    @property
    def has_splits(self) -> bool:
        return bool(self.validation or self.test)

    def beard_of(self, index: int) -> int:
        """The number of a sample's beard."""
        return index // (self.colors * self.views)

    def _settle(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _usable_identities(self) -> int:
        splits = 1 + bool(self.validation) + bool(self.test)
        usual = max(min(len(self.style_names), USUAL_IDENTITIES), splits)
        wanted = usual if self.identities is None else _whole("identities", self.identities, 1, MAX_SAMPLES)
        if wanted < splits:
            raise HairlightError(f"The plan's {splits} splits need an identity each, and it has {wanted}.")
        if self.beards < splits:
            raise HairlightError(f"The plan's {splits} splits need a beard each: add styles or lengths.")
        return min(wanted, self.beards)


def suggestion(word: str, known: Iterable[str]) -> str:
    """Ends a sentence about an unknown word."""
    names = list(known)
    close = get_close_matches(word[:100], names, 1)
    return f"; the closest is {close[0]}." if close else f"; there are {', '.join(names)}."


def _refusal(name: str, wanted: str, value: Any) -> HairlightError:
    return HairlightError(f"The plan's {name} must be {wanted}, not {reprlib.repr(value)}.")


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise _refusal(name, f"a whole number from {least} to {most:,}", value)
    return int(value)


def _share(name: str, value: Any) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and 0 <= value <= 0.9):
        raise _refusal(name, "a share from 0 to 0.9", value)
    return float(value)


def _path(name: str, value: Any) -> Path | None:
    if value is None:
        return None
    if not isinstance(value, str | os.PathLike) or not str(value):
        raise _refusal(name, "a path", value)
    if re.search(r"[\x00-\x1f]", str(value)):  # what TOML and Python make of "D:\new\textures"
        raise _refusal(name, "a path without control characters, so write \\ as /", str(value))
    return Path(os.path.expanduser(value)).absolute()  # noqa: PTH111, which raises for an unknown user


def _styles(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        is_count = re.fullmatch(r"\s*[-+]?\d{1,9}\s*", value)
        value = int(value) if is_count else [name for name in value.split(",") if name.strip()]
    if not isinstance(value, Sequence):
        return tuple(BEARDS)[: _whole("styles", value, 1, len(BEARDS))]
    if not value or not all(isinstance(name, str) for name in value):
        raise _refusal("styles", "a number or a list of names", value)
    names: list[str] = []
    for typed in value:
        name = re.sub(r"[\s_]+", "-", typed.strip().lower())
        if name not in BEARDS:
            raise HairlightError(f"No beard style is named {reprlib.repr(typed)}{suggestion(name, BEARDS)}")
        if name in names:
            raise HairlightError(f"The plan names the style {name} twice.")
        names.append(name)
    return tuple(names)
