"""Where the networks run, and in which precision."""

import gc
import os
import re

import torch

from .core.errors import HairlightError

# oneDNN keeps 1,024 compiled layers by default, one for each size, which fragments memory as a view is zoomed.
os.environ.setdefault("LRU_CACHE_CAPACITY", "512")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "512")


def pick_device(name: str = "auto") -> torch.device:
    """`auto`, `cpu`, `mps`, `cuda` or `cuda:N`."""
    usable = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    usable += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    wanted = {"auto": usable[0], "cuda": "cuda:0"}.get(name, name)
    if wanted not in usable:
        raise HairlightError(f"The device {name} is not available; this machine has {', '.join(usable)}.")
    return torch.device(wanted)


def fast_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it; emulated bfloat16 is slower than float32."""
    if device.type != "cpu":
        return torch.float16
    is_native = torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA's allocator has an exception of its own; the CPU's, Metal's, cuDNN and cuBLAS say it in words."""
    words = re.search("out of memory|DefaultCPUAllocator|bad_alloc|ALLOC(ATION)?_FAILED", str(error))
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or bool(isinstance(error, RuntimeError) and words)


def empty_cache(device: torch.device) -> None:
    """Hands the memory that no tensor uses back to the driver, and so to Cycles."""
    if device.type != "cpu":
        gc.collect()
        torch.get_device_module(device).empty_cache()


def describe(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else {"mps": "Apple GPU"}.get(device.type, "CPU")
