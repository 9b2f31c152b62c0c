"""Why PyTorch leaves an NVIDIA GPU unused."""

import shutil
import subprocess
from pathlib import Path

from ..core.advice import DRIVER

PCI_DEVICES = Path("/sys/bus/pci/devices")
NVIDIA, DISPLAY = "0x10de", "0x03"  # a PCI vendor, and the start of a PCI class


def why_unused(gpu_build: str | None) -> tuple[str, str] | None:
    """The cause and the advice, or None if there is no such GPU. `gpu_build` is the CUDA that PyTorch was built for."""
    if not (program := shutil.which("nvidia-smi")):
        return ("an NVIDIA GPU is fitted, but NVIDIA's driver is not installed.", DRIVER) if _is_fitted() else None
    query = [program, "--query-gpu=name,driver_version", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, errors="replace", timeout=60, check=False)
    if answer.returncode or not answer.stdout.strip():
        return "NVIDIA's driver is installed, but does not answer.", DRIVER
    name, _, driver = answer.stdout.strip().splitlines()[0].rpartition(", ")
    if gpu_build:
        return f"this build, for CUDA {gpu_build}, cannot use the {name} with driver {driver}.", DRIVER
    return (
        f"this build is for the CPU alone, so the {name} is idle.",
        "Click Reinstall in the Backend panel with Device at Automatic, or run "
        "`uv pip install --reinstall-package torch --torch-backend auto torch`.",
    )


def _is_fitted() -> bool:
    return any(
        vendor.read_text().strip() == NVIDIA and vendor.with_name("class").read_text().startswith(DISPLAY)
        for vendor in PCI_DEVICES.glob("*/vendor")
    )
