"""Tensors that are made once for each device."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

import torch

Made = TypeVar("Made")


def constant(make: Callable[..., Made]) -> Callable[..., Made]:
    """Keeps its results for good, since a CUDA graph may hold their addresses, and fit for training too."""
    return cache(torch.inference_mode(False)(make))
