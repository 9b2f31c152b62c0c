"""The trained weights, which ship inside the package."""

import hashlib
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load
from torch import nn

from ..core.errors import HairlightError


def load_weights(network: nn.Module, name: str) -> str:
    """Fills a network, which may have been built on the meta device, for inference. Returns the weights' id."""
    path = Path(__file__).with_name(f"{name}.safetensors")
    try:
        data = path.read_bytes()
        network.load_state_dict(load(data), assign=True)
    except (OSError, SafetensorError) as error:
        raise HairlightError(f"The weights in {path} are missing or damaged, so reinstall Hairlight.") from error
    network.float().eval().requires_grad_(False)
    return hashlib.sha256(data).hexdigest()[:12]
