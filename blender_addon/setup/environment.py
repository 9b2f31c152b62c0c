"""The backend's own Python environment: where it is, what belongs in it, and what is in it."""

import json
import os
import shutil
import sys
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path

from ..core.files import write_file

PAYLOAD = Path(__file__).parent / "payload"  # tools/build_addon.py puts uv, the project's wheel and their id there
RECEIPT_VERSION = 1
# Bytes to download and bytes on disk: with PyTorch for the CPU or an Apple GPU, for NVIDIA, and for AMD.
PLAIN_SIZES = {"linux": (0.9e9, 2.5e9), "win32": (0.7e9, 2.0e9), "darwin": (0.6e9, 1.9e9)}
GPU_SIZES = {"nvidia": (3.3e9, 6.5e9), "amd": (6e9, 16e9)}


class Condition(Enum):
    ABSENT = "The backend is not installed."
    UNFINISHED = "The backend's installation was not finished."
    OUTDATED = "The installed backend is for another version of Hairlight or of Blender."
    CHANGING = "The backend is being installed or removed."
    READY = ""


@dataclass(frozen=True)
class Plan:
    folder: str  # an environment stops working when it is moved, as with settings copied to a new Blender
    python: str
    gpu: str  # a key of GPU_SIZES, or empty
    payload: str
    download_bytes: float = field(compare=False)
    disk_bytes: float = field(compare=False)

    def can_update(self, installed: "Plan | None") -> bool:
        """Whether what is installed can stay, but for the packages that have changed."""
        if not installed or installed.payload == self.payload:
            return False
        return (installed.folder, installed.python, installed.gpu) == (self.folder, self.python, self.gpu)


def python_for(blender: tuple[int, ...]) -> str:
    """The Python decides the backend's bpy, 4.5 or 5.2, and Blender 4 cannot open the previews that 5.2 writes."""
    return "3.13" if blender >= (5, 2) else "3.11"


def find_gpu() -> str:
    """By the programs that come with the drivers, and that uv asks too."""
    programs = {"nvidia": "nvidia-smi", "amd": "rocm_agent_enumerator"}
    return next((maker for maker, program in programs.items() if shutil.which(program)), "")


class Environment:
    is_changing = False  # while this Blender's worker runs

    def __init__(self, folder: Path) -> None:
        self.folder, self.venv = folder, folder / "env"
        self.receipt, self.log = folder / "receipt.json", folder / "install.log"

    def program(self, name: str) -> Path:
        return self.venv / "Scripts" / f"{name}.exe" if os.name == "nt" else self.venv / "bin" / name

    def plan(self, blender: tuple[int, ...], gpu: str) -> Plan | None:
        """None where this zip holds no backend."""
        if not PAYLOAD.exists():
            return None
        sizes = GPU_SIZES.get(gpu) or PLAIN_SIZES[sys.platform]
        return Plan(str(self.folder), python_for(blender), gpu, (PAYLOAD / "id").read_text(), *sizes)

    def installed(self) -> Plan | None:
        """The receipt is written last, so that an installation that was cut short is never used."""
        try:
            values = json.loads(self.receipt.read_bytes())
            return Plan(**values["plan"]) if values["version"] == RECEIPT_VERSION else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write_receipt(self, plan: Plan) -> None:
        write_file(self.receipt, json.dumps({"version": RECEIPT_VERSION, "plan": asdict(plan)}).encode())

    def condition(self, blender: tuple[int, ...]) -> Condition:
        if self.is_changing:
            return Condition.CHANGING
        if not (installed := self.installed()) or not self.program("hairlight").exists():
            return Condition.UNFINISHED if self.folder.exists() else Condition.ABSENT
        return Condition.READY if installed == self.plan(blender, installed.gpu) else Condition.OUTDATED
