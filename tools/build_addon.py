"""Builds the Blender extension: this system's zip, or with --release every system's and a repository index."""

import argparse
import hashlib
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Blender 4.3 on Python 3.13 refuses the abi3 wheels of later releases.
PYZMQ = "pyzmq==26.4.0"
PYTHONS = ("3.11", "3.13")
# Blender's names for the systems, and pip's.
SYSTEMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_17_x86_64"),
    "macos-arm64": ("macosx_11_0_arm64",),
    "macos-x64": ("macosx_10_15_x86_64",),
    "windows-x64": ("win_amd64",),
}
WITHOUT_BACKEND = {"macos-x64"}  # PyTorch has no build for it; the add-on can use a backend on another computer
UNUSED = ("roma", "trimesh", "warp-lang")  # anny asks for these 400 MB, but only its data files are read
PAYLOAD = "setup/payload"
THIS_SYSTEM = "{}-{}".format(
    {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform),
    "arm64" if platform.machine().lower() in {"arm64", "aarch64"} else "x64",
)


def fetch_wheel(requirement: str, system: str, python: str = PYTHONS[0]) -> Path:
    folder = ROOT / "build" / "wheels" / f"{requirement.replace('==', '-')}-{system}-{python}"
    if not any(folder.glob("*.whl")):
        options = ["--only-binary=:all:", "--no-deps", "--python-version", python]
        options += [f"--platform={tag}" for tag in SYSTEMS[system]]
        subprocess.run([sys.executable, "-m", "pip", "download", "-q", *options, "-d", folder, requirement], check=True)
    return next(folder.glob("*.whl"))


def project_wheel(folder: Path) -> Path:
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(folder)]
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return next(folder.glob("*.whl"))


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


def add_payload(output: Path, wheel: Path, system: str) -> None:
    """What Install Backend needs. The wheels are compressed already."""
    constraints = (ROOT / "constraints.txt").read_text()
    uv = fetch_wheel(next(line for line in constraints.splitlines() if line.startswith("uv==")), system)
    with zipfile.ZipFile(output, "a") as archive:
        for path in (wheel, uv):
            archive.write(path, f"{PAYLOAD}/{path.name}")
        archive.writestr(f"{PAYLOAD}/constraints.txt", constraints)
        archive.writestr(f"{PAYLOAD}/excludes.txt", "\n".join(UNUSED))
        archive.writestr(f"{PAYLOAD}/id", hashlib.sha256(wheel.read_bytes() + constraints.encode()).hexdigest()[:12])


def build(folder: Path, wheel: Path | None = None, system: str = THIS_SYSTEM, suffix: str = "") -> Path:
    """Without the project's wheel, the zip cannot install a backend."""
    manifest = (ROOT / "blender_manifest.toml").read_text()
    output = folder / "{id}-{version}{suffix}.zip".format(**tomllib.loads(manifest), suffix=suffix)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        staged = stage(Path(scratch))
        (staged / "wheels").mkdir()
        copies = [shutil.copy(fetch_wheel(PYZMQ, system, python), staged / "wheels") for python in PYTHONS]
        for key, values in (("wheels", [f"./wheels/{Path(copy).name}" for copy in copies]), ("platforms", [system])):
            manifest = re.sub(rf"(?m)^{key} = \[\]", f"{key} = {json.dumps(values)}", manifest)
        (staged / "blender_manifest.toml").write_text(manifest)
        blender_tool("build", "--source-dir", staged, "--output-filepath", output)
    if wheel and system not in WITHOUT_BACKEND:
        add_payload(output, wheel, system)
    blender_tool("validate", output)
    return output


def release(folder: Path, wheel: Path) -> Path:
    """The folder can be served as it is, as an extension repository."""
    for stale in (*folder.glob("hairlight-*.zip"), *folder.glob("hairlight-*.whl")):
        stale.unlink()
    for system in SYSTEMS:
        build(folder, wheel, system, f"-{system}")
    shutil.copy(wheel, folder)
    blender_tool("server-generate", "--repo-dir", folder, "--html")
    return folder / "index.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="(dist, or dist/release)")
    parser.add_argument("--release", action="store_true")
    options = parser.parse_args()
    make, default = (release, "dist/release") if options.release else (build, "dist")
    with tempfile.TemporaryDirectory() as scratch:
        print(make(options.folder or ROOT / default, project_wheel(Path(scratch))))


if __name__ == "__main__":
    main()
