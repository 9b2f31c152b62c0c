"""The text of Copy Diagnostics. It is pasted in public, so it holds no key, password, user name or backend's host."""

import platform
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import gpu

from .. import preferences, remote
from ..core import __version__
from ..core.advice import ONE_RELEASE, advice_for
from ..live import session

LOG_LINES = 30
CHECK_THERE = "To check it, run `hairlight doctor` there."
# Keys are never read for this text; these catch what a log may quote.
ADDRESS_SECRETS = re.compile(r"(?<=://)[^/\s]*(?=@)|(?<=\?)[^\s`)]*=[^\s`)]*")
HOST = re.compile(r"(?<=tcp://)(?!127\.0\.0\.1:)(\[[^\]\s]*\]|[\w.-]+)")
Z85 = r"[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]"
KEY = re.compile(f"(?<!{Z85}){Z85}{{40}}(?!{Z85})")


def unchecked(cause: str, log: Sequence[str] = ()) -> dict[str, Any]:
    """In the form of the doctor's report, for when the doctor did not run."""
    check = {"name": "Backend", "state": "problem", "found": cause, "advice": advice_for("\n".join([*log, cause]))}
    return {"version": __version__, "checks": [check]}


def elsewhere() -> dict[str, Any]:
    """The same, for a user whose only backend is on another computer."""
    check = {"name": "Backend", "state": "ok", "found": "It runs on another computer.", "advice": CHECK_THERE}
    welcome = session.backend.welcome
    return {"version": welcome.version if welcome else __version__, "checks": [check]}


def mismatch(version: str) -> str:
    if version == __version__:
        return ""
    return f"The add-on is version {__version__}, and the backend {version}. {ONE_RELEASE}"


def troubles(report: dict[str, Any]) -> list[str]:
    checks = [check for check in report["checks"] if check["state"] in {"problem", "warning"}]
    sentences = [f"{check['name']}: {check['found']} {check['advice']}".strip() for check in checks]
    return [sentence for sentence in (mismatch(report["version"]), *sentences) if sentence]


def describe(report: dict[str, Any], install_error: str) -> str:
    settings, environment, backend = preferences.current(), preferences.own_environment(), session.backend
    installed = environment.installed()
    condition = "" if preferences.is_remote_only() else environment.condition(bpy.app.version).value or "Ready."
    status = backend.status.replace(repr(settings.remote.address), "***")  # a mistyped one is quoted
    facts = {
        "Add-on": __version__,
        "Blender": f"{bpy.app.version_string}, Python {platform.python_version()}, {platform.platform()}",
        "Graphics": _graphics(),
        "Online access": "on" if bpy.app.online_access else "off",
        "pyzmq": getattr(sys.modules.get("zmq"), "__version__", ""),
        "Program": settings.executable,
        "Device": settings.device,
        "Weights": settings.weights,
        "Installed backend": condition,
        "Its build": installed and f"{installed.payload}, Python {installed.python}, for {installed.gpu or 'no'} GPU",
        "Installation": install_error,
        "Backend": status + " It is on another computer." * remote.is_used(),
        "Version": mismatch(report["version"]),
    }
    lines = [f"{name}: {value}" for name, value in facts.items() if value]
    lines += ["", *(f"[{c['state']}] {c['name']}: {c['found']} {c['advice']}".strip() for c in report["checks"])]
    has_log = not installed and environment.log.exists()
    install_log = environment.log.read_text("utf-8", "replace") if has_log else ""
    for title, log in (("The backend's log", backend.log_tail), ("The installation's log", install_log)):
        if log.strip():
            lines += ["", f"{title}:", *log.strip().splitlines()[-LOG_LINES:]]
    return redacted("\n".join(lines))


def redacted(text: str) -> str:
    text = ADDRESS_SECRETS.sub("***", KEY.sub("***", text))
    text = HOST.sub("***", text)
    if (home := Path.home()) != home.parent:
        text = text.replace(str(home), "~").replace(repr(str(home))[1:-1], "~")
    return text


def _graphics() -> str:
    if bpy.app.background:
        return ""
    return f"{gpu.platform.renderer_get()}, {gpu.platform.backend_type_get()} {gpu.platform.version_get()}"
