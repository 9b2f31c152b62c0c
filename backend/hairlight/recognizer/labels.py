"""Which style a photo is said to have."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from ..core.errors import HairlightError
from ..core.files import explained
from ..training.folders import Entry
from .classifier import STYLES

# The generator's scalp styles that Figaro1k would give each name. Balding heads have none.
GROWN = {
    "straight": ("straight", "bob"),
    "wavy": ("wavy",),
    "curly": ("curly", "short-curly"),
    "kinky": ("coily", "short-coily"),
    "braids": ("braided", "box-braids", "cornrows"),
    "dreadlocks": ("dreadlocks",),
    "short": ("short", "side-part", "crew", "slicked-back", "buzz", "receding"),
}
HOW_TO_LABEL = (
    f"a photo's name or its folder's must start with one of {', '.join(STYLES)}, "
    "unless `hairlight dataset` gave it a haircut on a generated head"
)


def style_of(photo: Path) -> int | None:
    """An index of STYLES: by the generator's metadata, or else by how the photo's name or its folder's starts."""
    if (metadata := photo.parent.parent / "metadata.jsonl").is_file():
        grown = _scalp_styles(metadata, metadata.stat().st_mtime_ns).get(f"{photo.parent.name}/{photo.name}")
        if grown is not None:
            return next((STYLES.index(style) for style, names in GROWN.items() if grown in names), None)
    words = (re.split(r"[^a-z]", name.lower())[0] for name in (photo.stem, photo.parent.name))
    return next((STYLES.index(word) for word in words if word in STYLES), None)


def with_styles(entries: list[Entry], say: Callable[[str], None]) -> list[Entry]:
    styled = [entry for entry in entries if style_of(entry.photo) is not None]
    if entries and not styled:
        raise HairlightError(f"None of the {len(entries)} photos has a style: {HOW_TO_LABEL}.")
    if missing := len(entries) - len(styled):
        say(f"Leaving out {missing} of {len(entries)} photos that have none of the seven styles.")
    return styled


@lru_cache(16)
def _scalp_styles(metadata: Path, _changed: int) -> dict[str, str]:
    """By file name. A user's own head may bring its own hair, so it has none."""
    with explained("read", metadata), metadata.open(encoding="utf-8-sig") as lines:
        try:
            rows = (json.loads(line) for line in lines if line.strip())
            return {r["file_name"]: "" if r["head"] else r["person"]["scalp_style"] for r in rows if "person" in r}
        except (ValueError, KeyError, TypeError) as error:
            raise HairlightError(f"Cannot read {metadata}: it is not as `hairlight dataset` wrote it.") from error
