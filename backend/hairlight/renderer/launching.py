"""Takes a frame's work to the device and its picture back. On CUDA, work that repeats is replayed as one graph."""

import warnings
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence

import torch
from torch import Tensor

from ..core.frame import GRID, Pixels
from ..core.strands import Floats

BUCKET = 128  # on CUDA, sides grow to its multiples, so that an orbit meets few sizes
KEPT_GRAPHS = 8
OVERHANG = 2  # pixels, which the blur of the outline reaches
# From the numbers and the (H, W, 4) images, to a picture the size of the first and whether it is finite.
Work = Callable[[Tensor, list[Tensor]], tuple[Tensor, Tensor]]


class _Inputs:
    def __init__(self, numbers: Floats, sizes: Sequence[tuple[int, ...]], is_pinned: bool) -> None:
        self.numbers = torch.empty(len(numbers), pin_memory=is_pinned)
        self.images = [torch.empty(*size, 4, dtype=torch.uint8, pin_memory=is_pinned) for size in sizes]

    def fill(self, numbers: Floats, images: Sequence[Pixels]) -> "_Inputs":
        self.numbers.numpy()[:] = numbers
        for image, pixels in zip(self.images, images, strict=True):
            target, (height, width) = image.numpy(), pixels.shape[:2]
            bottom, right = (side + OVERHANG for side in _rounded(pixels, GRID))
            target[:height, :width] = pixels
            # Hair that the picture's edge cuts goes on to the end of its cell, and past it if there is room.
            target[height:bottom, :width] = pixels[-1:]
            target[:bottom, width:right] = target[:bottom, width - 1 : width]
            target[bottom:], target[:, right:] = 0, 0
        return self

    def run(self, work: Work, device: torch.device) -> tuple[Tensor, Tensor]:
        numbers, *images = (x.to(device, non_blocking=device.type == "cuda") for x in (self.numbers, *self.images))
        return work(numbers, images)


class _Recording:
    """The copies from and to pinned memory are a part of the graph."""

    def __init__(
        self, work: Work, inputs: _Inputs, device: torch.device, pool: "torch.cuda._POOL_HANDLE | None"
    ) -> None:
        self.inputs, self.graph = inputs, torch.cuda.CUDAGraph()
        self.picture = torch.empty(inputs.images[0].shape, dtype=torch.uint8, pin_memory=True)
        self.is_finite = torch.empty((), dtype=torch.bool, pin_memory=True)
        self.graph.capture_begin(pool, capture_error_mode="thread_local")
        try:
            for target, result in zip((self.picture, self.is_finite), inputs.run(work, device), strict=True):
                target.copy_(result, non_blocking=True)
        finally:
            self.graph.capture_end()


class Launcher:
    def __init__(self, device: torch.device) -> None:
        self.device, self._stream = device, torch.cuda.Stream(device) if device.type == "cuda" else None
        # A key holds its work, and so the weights whose addresses are in the graph.
        self._recordings: OrderedDict[Hashable, _Recording | None] = OrderedDict()
        self._can_record = True

    def __call__(self, work: Work, numbers: Floats, images: Sequence[Pixels]) -> Pixels:
        """Works that are equal share a graph."""
        sizes = tuple(_rounded(pixels, BUCKET if self._stream else GRID) for pixels in images)
        if self._stream:
            self._stream.wait_stream(torch.cuda.current_stream(self.device))
            with torch.cuda.stream(self._stream):
                picture, is_finite = self._on_cuda(work, sizes, numbers, images)
            self._stream.synchronize()
        else:
            picture, is_finite = _Inputs(numbers, sizes, False).fill(numbers, images).run(work, self.device)
        if not is_finite:
            raise FloatingPointError("The picture is not finite.")
        return picture.cpu().numpy()[: images[0].shape[0], : images[0].shape[1]].copy()

    def _on_cuda(self, work: Work, sizes: tuple, numbers: Floats, images: Sequence[Pixels]) -> tuple[Tensor, Tensor]:
        """Work is recorded only once it repeats, so that resizing a view or dragging a slider never stalls."""
        recordings, key = self._recordings, (work, sizes)
        if key in recordings:
            recordings.move_to_end(key)
            if recording := recordings[key] or self._record(work, sizes, numbers):
                recording.inputs.fill(numbers, images)
                recording.graph.replay()
                return recording.picture, recording.is_finite
        # A graph that is dropped frees the cuBLAS workspace that the others use too (PyTorch's issue 193402).
        if len(recordings) >= KEPT_GRAPHS and recordings.popitem(last=False)[1]:
            self.release()
        results = _Inputs(numbers, sizes, False).fill(numbers, images).run(work, self.device)
        if self._can_record:
            recordings[key] = None
        return results

    def _record(self, work: Work, sizes: tuple, numbers: Floats) -> _Recording | None:
        """After a failure it is not tried again: PyTorch does not promise that it could be."""
        # Graphs run one at a time and leave nothing on the device, so they share their memory.
        pool = next((other.graph.pool() for other in self._recordings.values() if other), None)
        try:
            recording = _Recording(work, _Inputs(numbers, sizes, True), self.device, pool)
        except RuntimeError as error:
            self._can_record = False
            self.release()
            warnings.warn(f"A CUDA graph could not be recorded, so frames will be slower: {error}", stacklevel=1)
            return None
        self._recordings[work, sizes] = recording
        return recording

    def release(self) -> None:
        self._recordings.clear()


def _rounded(pixels: Pixels, step: int) -> tuple[int, ...]:
    return tuple(side + -side % step for side in pixels.shape[:2])
