"""What a model tells the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim import Optimizer

from ..device import fast_dtype
from .examples import Example, Wants


def training_dtype(device: torch.device) -> torch.dtype:
    """bfloat16, which needs no scaling of the loss, where the hardware has it."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if fast_dtype(device) == torch.bfloat16 else torch.float32


class Update(Protocol):
    def __call__(self, loss: Tensor, *optimizers: Optimizer) -> None:
        """Lowers `loss` by one step of these optimizers, with the gradients of all processes averaged."""


class Sampler(Protocol):
    """Runs on the CPU, and may be sent to other processes, so it holds no network."""

    def __call__(self, random: np.random.Generator, count: int, progress: float, /) -> dict[str, NDArray[Any]]:
        """A batch of `count` examples. `progress` runs from 0 to 1."""


class Recipe(ABC):
    """A recipe keeps no state but its networks and optimizers, and draws only from the sampler's `random` and torch's
    generator, which the loop seeds for each step. That is what makes a resumed run equal an unbroken one."""

    name: ClassVar[str]  # of the weights' file
    wants: ClassVar[Wants]
    batch_size: ClassVar[int]  # a process, on a CPU

    sampler: Sampler
    network: nn.Module  # is averaged over the steps and becomes the weights' file
    critics: nn.Module = nn.Identity()  # are trained too, but kept only in checkpoints
    optimizers: list[Optimizer]  # at their full rates, which the loop scales

    @abstractmethod
    def __init__(self, examples: Sequence[Example], device: torch.device, afresh: bool) -> None:
        """Builds the networks on `device`, from the present weights unless `afresh`."""

    @abstractmethod
    def step(self, batch: dict[str, Tensor], progress: float, update: Update) -> dict[str, Tensor]:
        """Learns from the sampler's batch, which is on the device now, in mixed precision.

        Returns figures to plot. The one named `loss` should fall: if it soars, the run has diverged.
        """

    @abstractmethod
    def sheet(self, network: nn.Module, examples: Sequence[Example]) -> NDArray[np.uint8]:
        """An RGB picture of what the averaged `network` makes of a few examples."""

    @abstractmethod
    def scores(self, network: nn.Module, examples: Sequence[Example]) -> dict[str, float]:
        """How well the averaged `network` does on examples that it was not trained on."""
