"""Builds the Blender extension. Usage: python tools/build_addon.py [FOLDER]"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Blender 4.3 on Python 3.13 refuses the abi3 wheels of later releases.
PYZMQ = "pyzmq==26.4.0"
PYTHONS = ("3.11", "3.13")
WHEEL_PLATFORMS = ("manylinux_2_28_x86_64", "macosx_10_15_universal2", "win_amd64")


def fetch_wheels() -> list[Path]:
    folder = ROOT / "build" / PYZMQ.replace("==", "-")
    if len(list(folder.glob("*.whl"))) != len(PYTHONS) * len(WHEEL_PLATFORMS):
        for python in PYTHONS:
            for platform in WHEEL_PLATFORMS:
                options = ["--only-binary=:all:", "--no-deps", "--python-version", python, "--platform", platform]
                subprocess.run(
                    [sys.executable, "-m", "pip", "download", "-q", *options, "-d", folder, PYZMQ], check=True
                )
    return sorted(folder.glob("*.whl"))


def blender_tool(*arguments: str | Path) -> None:
    """Blender's own `extension` command, which the bpy wheel holds as a script."""
    bpy = find_spec("bpy")
    assert bpy and bpy.origin, "the bpy wheel is not installed"
    script = next(Path(bpy.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    subprocess.run([sys.executable, script, *arguments], check=True, stdout=sys.stderr)


def stage(folder: Path) -> Path:
    staged = folder / "hairlight_addon"
    shutil.copytree(ROOT / "blender_addon", staged)
    for shared in ("core", "capture"):
        shutil.copytree(ROOT / "backend" / "hairlight" / shared, staged / shared)
    (staged / "styles").mkdir()
    for kind in ("beard", "scalp"):
        shutil.copy(ROOT / "dataset_gen/hairlight_dataset" / kind / "styles.toml", staged / "styles" / f"{kind}.toml")
    shutil.copy(ROOT / "LICENSE", staged)
    return staged


def build(folder: Path) -> Path:
    manifest = (ROOT / "blender_manifest.toml").read_text()
    output = folder / "{id}-{version}.zip".format(**tomllib.loads(manifest))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        staged = stage(Path(scratch))
        (staged / "wheels").mkdir()
        wheels = [f"./wheels/{Path(shutil.copy(wheel, staged / 'wheels')).name}" for wheel in fetch_wheels()]
        (staged / "blender_manifest.toml").write_text(manifest.replace("wheels = []", f"wheels = {json.dumps(wheels)}"))
        blender_tool("build", "--source-dir", staged, "--output-filepath", output)
    blender_tool("validate", output)
    return output


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
