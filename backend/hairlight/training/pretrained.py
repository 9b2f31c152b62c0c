"""Pretrained networks, by their names on the Hugging Face Hub."""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from ..core.errors import HairlightError


def pretrained(name: str) -> dict[str, Tensor]:
    try:
        return load_file(hf_hub_download(name, "model.safetensors"))
    except OSError as error:
        raise HairlightError(f"Cannot download {name} from the Hugging Face Hub, so check the connection.") from error
