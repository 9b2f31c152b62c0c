"""Turn a sample into pictures and labels. Blender loads only when an engine is opened."""

from pathlib import Path
from typing import TYPE_CHECKING

from hairlight.core.errors import HairlightError

if TYPE_CHECKING:
    from ..samples import Sample
    from .engine import Engine

ENGINES = ("cycles", "neural")


def open_engine(name: str, device: str = "auto") -> "Engine":
    """It takes over the scene that bpy has open."""
    from hairlight.api import require_bpy

    if name not in ENGINES:
        raise HairlightError(f"The engine {name!r} is not one of {', '.join(ENGINES)}.")
    require_bpy()
    if name == "neural":
        from .neural import NeuralEngine

        return NeuralEngine(device)
    from .cycles import CyclesEngine

    return CyclesEngine(device)


def save_preview(sample: "Sample", path: Path) -> None:
    """Writes the sample's scene as a .blend. It replaces the scene that bpy has open."""
    from hairlight.api import require_bpy

    require_bpy()
    from .building import save_scene

    save_scene(sample, path)
