"""The processes that torchrun starts, or this one alone."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, distributed


class Team:
    def __init__(self, device: torch.device) -> None:
        self.rank, self.size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        self.neighbors = int(os.environ.get("LOCAL_WORLD_SIZE", 1))  # on this machine, with this one
        shares_gpus = self.size > 1 and device.type == "cuda"
        self.device = torch.device("cuda", int(os.environ["LOCAL_RANK"])) if shares_gpus else device
        self.leads = self.rank == 0

    @contextmanager
    def joined(self) -> Iterator[None]:
        if self.size == 1:
            yield
            return
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)
        distributed.init_process_group("nccl" if self.device.type == "cuda" else "gloo")
        try:
            yield
        finally:
            distributed.destroy_process_group()

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Gives each tensor its mean over the processes, in one exchange."""
        if self.size > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            distributed.all_reduce(flat)
            for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(total.view(tensor.shape) / self.size)

    def mean(self, *values: float) -> list[float]:
        if self.size == 1:
            return list(values)
        self.average([shared := torch.tensor(values, dtype=torch.float32, device=self.device)])
        return shared.tolist()
