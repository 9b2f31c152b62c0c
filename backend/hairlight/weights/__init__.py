"""The trained weights: those that ship inside the package, or the user's own in the folder HAIRLIGHT_WEIGHTS."""

import csv
import hashlib
import os
from base64 import urlsafe_b64encode
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError

from ..core.errors import HairlightError

if TYPE_CHECKING:
    from torch import Tensor, nn

SHIPPED = Path(__file__).parent
FORMATS = (".safetensors", ".tflite")


def weights_path(name: str) -> Path:
    """The user's file for this model if there is one, or else the shipped one."""
    file = f"{name}.safetensors"
    if not (folder := os.environ.get("HAIRLIGHT_WEIGHTS")):
        return SHIPPED / file
    if not any((Path(folder) / shipped.name).is_file() for shipped in SHIPPED.glob("*.safetensors")):
        raise HairlightError(f"There are no weights in {folder}: name a folder that `hairlight train` wrote.")
    return own if (own := Path(folder) / file).exists() else SHIPPED / file


def weights_id(name: str) -> str:
    """What `load_weights` would return, without loading PyTorch."""
    path = weights_path(name)
    try:
        return _id(path.read_bytes())
    except OSError as error:
        raise _refusal(path) from error


def load_weights(network: "nn.Module", name: str) -> str:
    """Fills a network, which may have been built on the meta device, for inference. Returns the weights' id."""
    path = weights_path(name)
    try:
        data = path.read_bytes()
        network.load_state_dict(_tensors(data), assign=True)
    except (OSError, SafetensorError) as error:
        raise _refusal(path) from error
    except RuntimeError as error:
        raise _refusal(path, f"not those of this version's {name}") from error
    network.float().eval().requires_grad_(False)
    return _id(data)


def verify() -> list[Path]:
    """Checks the files in use, and returns them. Installers record each file's hash; a checkout has none."""
    record = csv.reader((metadata.distribution("hairlight").read_text("RECORD") or "").splitlines())
    recorded = {SHIPPED.parent.parent / file: digest for file, digest, _ in record if digest.startswith("sha256=")}
    shipped = {path for path in (*recorded, *SHIPPED.rglob("*")) if SHIPPED in path.parents and path.suffix in FORMATS}
    in_use = [weights_path(path.stem) if path.parent == SHIPPED else path for path in sorted(shipped)]
    for path in in_use:
        try:
            data = path.read_bytes()
            tensors = _tensors(data).values() if path.suffix == ".safetensors" else ()
        except (OSError, SafetensorError) as error:
            raise _refusal(path) from error
        if not all(tensor.isfinite().all() for tensor in tensors):
            raise _refusal(path, "damaged: some are not finite numbers")
        digest = "sha256=" + urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        if recorded.get(path, digest) != digest:
            raise _refusal(path, "damaged: they have changed since they were installed")
    return in_use


def _id(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _tensors(data: bytes) -> "dict[str, Tensor]":
    from safetensors.torch import load

    return load(data)


def _refusal(path: Path, fault: str = "missing or damaged") -> HairlightError:
    advice = ", so reinstall Hairlight" if SHIPPED in path.parents else ""
    return HairlightError(f"The weights in {path} are {fault}{advice}.")
