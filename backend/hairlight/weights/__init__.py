"""The trained weights: those that ship inside the package, or the user's own in the folder HAIRLIGHT_WEIGHTS."""

import hashlib
import os
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load
from torch import nn

from ..core.errors import HairlightError

SHIPPED = Path(__file__).parent


def weights_path(name: str) -> Path:
    """The user's file for this model if there is one, or else the shipped one."""
    file = f"{name}.safetensors"
    if not (folder := os.environ.get("HAIRLIGHT_WEIGHTS")):
        return SHIPPED / file
    if not any((Path(folder) / shipped.name).is_file() for shipped in SHIPPED.glob("*.safetensors")):
        raise HairlightError(f"There are no weights in {folder}: name a folder that `hairlight train` wrote.")
    return own if (own := Path(folder) / file).exists() else SHIPPED / file


def load_weights(network: nn.Module, name: str) -> str:
    """Fills a network, which may have been built on the meta device, for inference. Returns the weights' id."""
    path = weights_path(name)
    advice = ", so reinstall Hairlight" if path.parent == SHIPPED else ""
    try:
        data = path.read_bytes()
        network.load_state_dict(load(data), assign=True)
    except (OSError, SafetensorError) as error:
        raise HairlightError(f"The weights in {path} are missing or damaged{advice}.") from error
    except RuntimeError as error:
        raise HairlightError(f"The weights in {path} are not those of this version's {name}{advice}.") from error
    network.float().eval().requires_grad_(False)
    return hashlib.sha256(data).hexdigest()[:12]
