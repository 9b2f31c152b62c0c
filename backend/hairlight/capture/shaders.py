"""The GPU programs and the plumbing around them, in the forms that OpenGL, Metal and Vulkan all take."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import gpu
import numpy as np
from numpy.typing import ArrayLike

from ..core.frame import BRIGHTEST
from ..core.lights import MOST_LAMPS, SKY
from ..core.strands import Floats

ROW = 4096  # texels in a row of a texture that holds a list
CHUNK = 4096  # vertices in one instance of the ribbon strip
MAP = 256  # the side of a shadow map
CELL = 4  # samples across the cells in which hidden strands are found


def build(
    source: Path,
    uniforms: str,
    attribute: tuple[str, str],
    varyings: Sequence[tuple[str, str]] = (),
    samplers: Sequence[str] = (),
    outputs: Sequence[str] = ("color",),
    writes_depth: bool = False,
    **defines: int,
) -> gpu.types.GPUShader:
    """`source` is the path of the .vert and .frag files, less the suffix. They see `uniforms` as the struct `u`."""
    info = gpu.types.GPUShaderCreateInfo()
    constants = {"ROW": ROW, "CHUNK": CHUNK, "MAP": MAP, "CELL": CELL, "SKY": len(SKY), "BRIGHTEST": BRIGHTEST}
    for name, value in (constants | defines).items():
        info.define(name, str(value))
    info.typedef_source(f"struct Uniforms {{ {uniforms} }};")
    info.uniform_buf(0, "Uniforms", "u")
    info.vertex_in(0, *attribute)
    if varyings:
        interface = gpu.types.GPUStageInterfaceInfo("varyings")
        for varying in varyings:
            interface.smooth(*varying)
        info.vertex_out(interface)
    for slot, name in enumerate(samplers):
        info.sampler(slot, "FLOAT_2D", name)
    if writes_depth and hasattr(info, "depth_write"):  # Blender 4.2 has no way to declare it
        info.depth_write("ANY")
    for slot, name in enumerate(outputs):
        info.fragment_out(slot, "VEC4", name)
    info.vertex_source(source.with_suffix(".vert").read_text())
    info.fragment_source(source.with_suffix(".frag").read_text())
    return gpu.shader.create_from_info(info)


def draw(
    batch: gpu.types.GPUBatch,
    shader: gpu.types.GPUShader,
    uniforms: Sequence[Any],
    copies: int = 1,
    **samplers: Any,
) -> None:
    """`uniforms` are the struct's fields in order, with matrices as numpy has them."""
    fields = [field.swapaxes(-1, -2) if getattr(field, "ndim", 0) > 1 else field for field in uniforms]
    flat = np.concatenate(fields, axis=None, dtype=np.float32)
    block = gpu.types.GPUUniformBuf(flat.tobytes() + bytes(-flat.nbytes % 16))
    shader.bind()
    shader.uniform_block("u", block)
    for name, texture in samplers.items():
        shader.uniform_sampler(name, texture)
    batch.draw_instanced(shader, instance_count=copies)


@contextmanager
def state(**values: Any) -> Iterator[None]:
    """Sets `gpu.state` values, and puts Blender's back afterwards."""
    before = {name: getattr(gpu.state, f"{name}_get")() for name in values}
    try:
        for name, value in values.items():
            getattr(gpu.state, f"{name}_set")(value)
        yield
    finally:
        for name, value in before.items():
            getattr(gpu.state, f"{name}_set")(value)


def vertex_buffer(name: str, values: ArrayLike) -> gpu.types.GPUVertBuf:
    rows = np.asarray(values, np.float32)
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id=name, comp_type="F32", len=rows[0].size, fetch_mode="FLOAT")
    buffer = gpu.types.GPUVertBuf(layout, len(rows))
    buffer.attr_fill(name, rows)
    return buffer


def texture(pixels: Floats, kind: str = "RGBA32F") -> gpu.types.GPUTexture:
    """From contiguous (H, W, channels) floats."""
    data = gpu.types.Buffer("FLOAT", pixels.size, pixels.reshape(-1))
    return gpu.types.GPUTexture((pixels.shape[1], pixels.shape[0]), format=kind, data=data)


def rows(count: int) -> Floats:
    """Room for a list of four-vectors in whole rows of a texture."""
    return np.zeros((-(-count // ROW) * ROW, 4), np.float32)


def list_texture(values: Floats, kind: str = "RGBA32F") -> gpu.types.GPUTexture:
    return texture(values.reshape(-1, ROW, 4), kind)


def _glsl(name: str) -> Path:
    return Path(__file__).with_name("glsl") / name


@cache
def ribbon(is_dyed: bool) -> gpu.types.GPUShader:
    uniforms = (
        "mat4 to_clip; mat4 to_camera; vec4 root; vec4 tip; vec2 size; float focal; float least_width;"
        "float steps; float stride; float last_row; float last_column; float seed; float is_groom; float has_dyes;"
        "float first_chunk; float culls; float pad1; vec2 pad2;"
    )
    varyings = [("VEC3", "tangent"), ("VEC3", "strand")] + [("VEC4", "strand_dye")] * is_dyed
    samplers, outputs = ["points", "slots", "farthest"] + ["dyes"] * is_dyed, ["color"] + ["dye"] * is_dyed
    return build(_glsl("ribbon"), uniforms, ("FLOAT", "corner"), varyings, samplers, outputs, DYED=int(is_dyed))


@cache
def farthest() -> gpu.types.GPUShader:
    return build(_glsl("farthest"), "vec2 size; vec2 pad;", ("VEC2", "position"), (), ["depths"])


@cache
def solid() -> gpu.types.GPUShader:
    uniforms = "mat4 to_clip; mat4 to_hair_clip;"
    return build(
        _glsl("solid"), uniforms, ("VEC3", "position"), [("VEC2", "hair_clip")], (), ["color", "dye"], writes_depth=True
    )


@cache
def shade(samples: int, lamp_count: int) -> gpu.types.GPUShader:
    lamps = "".join(f"vec4 {name}[{MOST_LAMPS}];" for name in ("place", "lamp", "axis", "cone"))
    uniforms = (
        f"mat4 from_clip; mat4 to_map[{len(SKY) + MOST_LAMPS}]; {lamps} vec4 sky[{len(SKY)}]; vec4 scattered;"
        "float gloss; float most_lit; vec2 size;"
    )
    samplers = ["strands", "strand_dyes", "depths", "lamp_map", "sky_map"]
    outputs = ["color", "dye", "light_color", "height", "orientation"]
    return build(
        _glsl("shade"), uniforms, ("VEC2", "position"), (), samplers, outputs, SAMPLES=samples, LAMPS=lamp_count
    )


@cache
def strip() -> gpu.types.GPUBatch:
    """One chunk of ribbon; it overlaps the next by a pair of vertices."""
    return gpu.types.GPUBatch(type="TRI_STRIP", buf=vertex_buffer("corner", np.arange(CHUNK + 2)))


@cache
def square() -> gpu.types.GPUBatch:
    return gpu.types.GPUBatch(type="TRI_STRIP", buf=vertex_buffer("position", [(-1, -1), (1, -1), (-1, 1), (1, 1)]))


def release() -> None:
    """Frees what is cached, which must not outlive its GPU context."""
    for cached in (ribbon, farthest, solid, shade, strip, square):
        cached.cache_clear()
