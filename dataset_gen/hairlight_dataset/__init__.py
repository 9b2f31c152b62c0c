"""Procedural heads and grooms, and labelled datasets of them. See docs/datasets.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .job.estimating import estimate
    from .job.generating import generate, preview
    from .job.plan import Plan
    from .job.plan_files import read_plan

__all__ = ["Plan", "estimate", "generate", "preview", "read_plan"]
_HOMES = dict(zip(__all__, ("plan", "estimating", "generating", "generating", "plan_files"), strict=True))


def __getattr__(name: str) -> Any:
    """Growing one beard should not load what writes a dataset."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".job.{_HOMES[name]}", __name__), name)
