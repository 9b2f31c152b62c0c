"""Plans as TOML: the user's own, and the copy that a dataset keeps."""

import json
import reprlib
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any

from hairlight.core.errors import HairlightError
from hairlight.core.files import read_toml

from .plan import Plan, suggestion

FORMAT = 1
KEYS = tuple(field.name for field in fields(Plan))
PATH_KEYS = ("hdris", "head")
SOURCES = "made_with"  # the stored copy's table of what else decides the pictures
RENDERER = "renderer"  # that table's key for the weights of a neural dataset
FIRST_RENDERER = "a9c4b853552f"  # of the first release, which recorded none


def read_plan(path: str | Path, **overrides: Any) -> Plan:
    """The plan in a TOML file, whose paths count from its own folder. `overrides` take the place of its values."""
    path = Path(path)
    values = {key.replace("-", "_"): value for key, value in read_table(path).items() if key != SOURCES}
    for key, value in values.items():
        if key not in KEYS:
            raise HairlightError(f"{path} has an unknown key, {reprlib.repr(key)}{suggestion(key, KEYS)}")
        if key in PATH_KEYS and isinstance(value, str) and value and not value.startswith("~"):
            values[key] = path.parent / value
    return Plan(**values | overrides)


def read_table(path: Path) -> dict[str, Any]:
    table = read_toml(path)
    if (version := table.pop("format", FORMAT)) != FORMAT:
        raise HairlightError(f"Cannot read {path}: its format is {version!r}, and this Hairlight reads {FORMAT}.")
    return table


def plan_text(plan: Plan, sources: dict[str, str]) -> str:
    """With names in place of paths, so that it is the same on every machine."""
    values = {"format": FORMAT} | {key: getattr(plan, key) for key in KEYS if getattr(plan, key) is not None}
    lines = [f"{key} = {_literal(value)}" for key, value in values.items()]
    table = [f"{_literal(name)} = {_literal(mark)}" for name, mark in sources.items()]
    return "\n".join([*lines, "", f"[{SOURCES}]", *table, ""])


def differences(stored: dict[str, Any], text: str) -> list[str]:
    """How the plan in `text` differs from a stored one. Files count by their content, and weights not at all."""
    wanted = tomllib.loads(text)
    found = [
        f"{key} {_brief(stored.get(key), wanted[key])} there, {_brief(wanted[key], stored.get(key))} here"
        for key in KEYS
        if key not in PATH_KEYS and stored.get(key) != wanted[key]
    ]
    before, now = stored[SOURCES], wanted[SOURCES]
    for name in sorted({*before, *now} - {RENDERER}):
        if name not in before or name not in now:
            found.append(f"{name} only {'here' if name in now else 'there'}")
        elif before[name] != now[name]:
            found.append(f"{name} {before[name]} there, {now[name]} here" if name == "Hairlight" else f"{name} changed")
    return found


def _literal(value: Any) -> str:
    """JSON's are TOML's, but for one control character and the bytes of a file name that are not text."""
    text = json.dumps(value.name if isinstance(value, Path) else value, ensure_ascii=False)
    return text.replace("\x7f", "\\u007f").encode(errors="replace").decode()


def _brief(value: Any, other: Any) -> str:
    """Of two lists as long as each other, the first item that differs."""
    if not (isinstance(value, list) and isinstance(other, list)):
        return str(value)
    if len(value) != len(other):
        return str(len(value))
    return next(f"with {mine}" for mine, theirs in zip(value, other, strict=True) if mine != theirs)
