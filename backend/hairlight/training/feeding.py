"""Batches on their way to the device. For a GPU, worker processes make them ahead of time."""

import os
import signal
import sys
from collections.abc import Generator, Iterable

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from .recipe import Sampler

MOST_WORKERS = 8
Order = tuple[list[int], int, float]  # the seed, the number of examples, and the run's progress


class _Batches(Dataset):
    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler

    def __getitem__(self, order: Order) -> dict[str, Tensor]:
        seed, count, progress = order
        random = np.random.default_rng(seed)
        batch = {"seed": np.array(random.integers(2**62)), **self.sampler(random, count, progress)}
        return {name: torch.from_numpy(array) for name, array in batch.items()}


def feed(
    sampler: Sampler, orders: Iterable[Order], device: torch.device, sharers: int
) -> Generator[dict[str, Tensor], None, None]:
    """Seeds torch for each batch that it gives. `sharers` processes have this machine's cores between them."""
    workers = 0 if device.type == "cpu" else min(((os.cpu_count() or 1) - 1) // sharers, MOST_WORKERS)
    pins = device.type == "cuda"
    loader = DataLoader(
        _Batches(sampler), None, sampler=orders, num_workers=workers, pin_memory=pins, worker_init_fn=_start_worker
    )
    for batch in loader:
        torch.manual_seed(int(batch.pop("seed")))
        yield {name: tensor.to(device, non_blocking=pins) for name, tensor in batch.items()}


def _start_worker(_number: int) -> None:
    cv2.setNumThreads(0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the loop ends the step and saves first
    if sys.platform != "win32":
        os.setpgrp()  # torchrun sends SIGTERM to the whole group, and a worker's death would end the run unsaved
