"""What is drawn into, and read back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import gpu
import numpy as np
from numpy.typing import NDArray

from . import shaders

# The outputs of shade.frag, in order.
OUTPUTS = {"pixels": "RGBA8", "dye": "RGBA8", "light_color": "RGBA8", "height": "R32F", "orientation": "RGBA8"}
GROWTH = 64  # pixels: a canvas grows in such steps, and not in every frame of a zoom or a resize


class Target:
    def __init__(self, width: int, height: int, kinds: Sequence[str] = ("R8",), has_depth: bool = True) -> None:
        self.size = width, height
        self.colors = [gpu.types.GPUTexture(self.size, format=kind) for kind in kinds]
        self.depth = gpu.types.GPUTexture(self.size, format="DEPTH_COMPONENT32F") if has_depth else None
        self.buffer = gpu.types.GPUFrameBuffer(color_slots=self.colors, depth_slot=self.depth)

    @contextmanager
    def bound(self, width: int, height: int) -> Iterator[None]:
        with self.buffer.bind():
            gpu.state.viewport_set(0, 0, width, height)
            yield

    def clear(self) -> None:
        """It must be bound."""
        self.buffer.clear(color=(0, 0, 0, 0), depth=1.0)

    def read(self, name: str, width: int, height: int) -> NDArray[Any]:
        """One of OUTPUTS, top row first. It must be bound."""
        channels, kind, dtype = (4, "UBYTE", np.uint8) if OUTPUTS[name] == "RGBA8" else (1, "FLOAT", np.float32)
        pixels = np.empty((height, width, channels), dtype)
        data = gpu.types.Buffer(kind, pixels.size, pixels.reshape(-1))
        self.buffer.read_color(0, 0, width, height, channels, list(OUTPUTS).index(name), kind, data=data)
        return pixels[::-1]


class Canvas:
    """The targets of a picture of up to `size` pixels."""

    def __init__(self, size: Sequence[int], samples: int, is_dyed: bool, outputs: int) -> None:
        """It holds that many of OUTPUTS."""
        width, height = self.size = tuple(side + -side % GROWTH for side in size)
        self.samples = Target(width * samples, height * samples, ["RGBA16F", "RGBA8"] if is_dyed else ["RGBA16F"])
        self.cells = Target(width * samples // shaders.CELL, height * samples // shaders.CELL, ["R32F"], False)
        self.pixels = Target(width, height, list(OUTPUTS.values())[:outputs], has_depth=False)

    def find_farthest(self, width: int, height: int) -> gpu.types.GPUTexture:
        """The depth of each cell's farthest sample, of those drawn so far in that many samples."""
        with self.cells.bound(-(-width // shaders.CELL), -(-height // shaders.CELL)):
            shaders.draw(shaders.square(), shaders.farthest(), [(width, height)], depths=self.samples.depth)
        return self.cells.colors[0]
