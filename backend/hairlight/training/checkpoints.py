"""All that a run needs to go on, as one safetensors file. Nothing is pickled."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from ..core.errors import HairlightError
from ..core.files import write_file

VERSION = "1"


@dataclass
class Position:
    step: int = 0
    seconds: float = 0
    loss: float = 0  # averaged over the last steps
    lowest_loss: float = 1e9


def save_checkpoint(path: Path, networks: nn.Module, optimizers: list[Optimizer], position: Position) -> None:
    tensors = {f"networks/{name}": tensor for name, tensor in networks.state_dict().items()}
    for number, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": tensor for name, tensor in state.items()}
    _write(path, tensors, {"version": VERSION, "position": json.dumps(asdict(position))})


def load_checkpoint(path: Path, networks: nn.Module, optimizers: list[Optimizer]) -> Position:
    try:
        with safe_open(path, "pt") as file:
            facts, names = file.metadata() or {}, file.keys()
            tensors = {tuple(name.split("/")): file.get_tensor(name) for name in names}
        if facts["version"] != VERSION:
            raise ValueError
        networks.load_state_dict({key[1]: tensor for key, tensor in tensors.items() if key[0] == "networks"})
        for number, optimizer in enumerate(optimizers):
            whole = optimizer.state_dict()
            for key, tensor in tensors.items():
                if key[0] == str(number):
                    whole["state"].setdefault(int(key[1]), {})[key[2]] = tensor
            optimizer.load_state_dict(whole)
            for weight, state in optimizer.state.items():  # a fused optimizer needs its state in its weight's layout
                state |= {
                    name: torch.empty_like(weight).copy_(x) for name, x in state.items() if x.shape == weight.shape
                }
        return Position(**json.loads(facts["position"]))
    except (OSError, SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise HairlightError(f"Cannot resume from {path}: it is damaged, or from another version.") from error


def save_weights(path: Path, network: nn.Module) -> None:
    """In half precision, as the shipped ones are."""
    tensors = network.state_dict()
    _write(path, {name: x.to(torch.float16) if x.is_floating_point() else x for name, x in tensors.items()}, None)


def _write(path: Path, tensors: dict[str, Tensor], facts: dict[str, str] | None) -> None:
    write_file(path, save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, facts))
