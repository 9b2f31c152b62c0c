"""The checks. They import what they check only when they run."""

import ctypes
import json
import os
import platform
import socket
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from importlib import import_module, metadata
from typing import Literal, NoReturn

from ..core.advice import REINSTALL, SYSTEM_LIBRARIES, advice_for
from ..core.errors import HairlightError
from . import graphics

MARK = "hairlight-finding:"  # libraries print too
COMPILED = ("numpy", "scipy.ndimage", "cv2", "PIL.Image", "av", "OpenEXR", "zmq")


@dataclass(frozen=True)
class Finding:
    found: str
    state: Literal["ok", "warning", "problem", "skipped"] = "ok"
    advice: str = ""


def _system(_device: str, _port: int) -> Finding:
    errors = {}
    for library in SYSTEM_LIBRARIES if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError as error:
            errors[library] = str(error)
    found = f"{platform.platform()}, Python {platform.python_version()}"
    if errors:
        return Finding(f"{found}, without {', '.join(errors)}.", "problem", advice_for("\n".join(errors.values())))
    return Finding(f"{found}.")


def _libraries(_device: str, _port: int) -> Finding:
    from packaging.requirements import Requirement

    needs = [Requirement(text) for text in metadata.requires("hairlight") or ()]
    needs = [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    versions = {
        need.name: next((found.version for found in metadata.distributions(name=need.name)), "") for need in needs
    }
    unmet = [
        f"{need.name}{need.specifier} is needed, and {versions[need.name] or 'none'} is installed"
        for need in needs
        if not (versions[need.name] and need.specifier.contains(versions[need.name], prereleases=True))
    ]
    if unmet:
        return Finding(f"{'; '.join(unmet)}.", "problem", REINSTALL)
    for module in COMPILED:
        import_module(module)
    return Finding(", ".join(f"{name} {version}" for name, version in versions.items()) + ".")


def _pytorch(device: str, _port: int) -> Finding:
    import torch

    from ..device import describe, pick_device

    best = pick_device()
    why = graphics.why_unused(torch.version.cuda or torch.version.hip) if best.type == "cpu" else None
    if why and device != "cpu":
        cause, advice = why
        return Finding(f"{torch.__version__}: {cause}", "warning" if device == "auto" else "problem", advice)
    chosen = pick_device(device)
    torch.ones(8, device=chosen).sum().item()  # a GPU that this build has no code for fails only here
    return Finding(f"{torch.__version__}, on the {describe(chosen)}.")


def _weights(device: str, _port: int) -> Finding:
    from ..engine import Engine
    from ..weights import verify

    files = verify()
    Engine(device).warm_up()
    own = f", with those in {folder}" if (folder := os.environ.get("HAIRLIGHT_WEIGHTS")) else ""
    return Finding(f"{len(files)} files are intact{own}, and the networks run.")


def _blender(_device: str, _port: int) -> Finding:
    import bpy

    bpy.ops.wm.read_factory_settings()
    render = bpy.context.scene.render
    render.engine, render.resolution_percentage = "BLENDER_WORKBENCH", 1
    bpy.context.scene.display.render_aa = "OFF"
    bpy.ops.render.render()
    return Finding(f"bpy {bpy.app.version_string} draws.")


def _port(_device: str, port: int) -> Finding:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0].lower()  # os.strerror knows none of Windows' socket errors
        raise HairlightError(f"Cannot listen on port {port}: {cause}.") from error
    return Finding(f"Port {port} is free." if port else "A backend can listen on this computer.")


CHECKS: dict[str, Callable[[str, int], Finding]] = {
    "System": _system,
    "Libraries": _libraries,
    "PyTorch": _pytorch,
    "Weights": _weights,
    "Blender": _blender,
    "Port": _port,
}


def main(name: str, device: str, port: int) -> NoReturn:
    try:
        finding = CHECKS[name](device, port)
    except Exception as error:
        text = str(error) if isinstance(error, HairlightError) else f"{type(error).__name__}: {error}"
        finding = Finding(" ".join(text.split())[:500], "problem", advice_for(text) or REINSTALL)
    print(MARK + json.dumps(asdict(finding)), flush=True)
    os._exit(0)  # bpy can hang in its own teardown
