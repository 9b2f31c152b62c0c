"""The styles that the backend can grow, as items for menus. The build copies their files into the add-on."""

import tomllib
from pathlib import Path


def _items(kind: str) -> list[tuple[str, str, str]]:
    styles = tomllib.loads((Path(__file__).parent / "styles" / f"{kind}.toml").read_text("utf-8"))
    return [(name, style["title"], style["description"].rstrip(".")) for name, style in styles.items()]


BEARD_ITEMS, SCALP_ITEMS = _items("beard"), _items("scalp")
