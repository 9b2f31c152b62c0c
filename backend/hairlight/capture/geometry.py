"""Hair and meshes that upload themselves to the GPU when first drawn, and only then."""

import math
from dataclasses import dataclass
from functools import cached_property

import gpu
import numpy as np

from ..core.strands import Floats, Ints, Strands, mean_scale
from ..core.style import NO_DYE, Style
from ..core.view import Matrix, View, corners
from . import shaders

MOST_STEPS = 16


@dataclass(frozen=True)
class Detail:
    most_points: float  # of a groom; beyond them, a share of its strands stands in for all
    least_width: float  # in samples
    tolerance: float  # how far a ribbon may stray from its curve, in samples


def _rows(count: int) -> Floats:
    """Room for a list of four-vectors in whole rows of a texture."""
    return np.zeros((-(-count // shaders.ROW) * shaders.ROW, 4), np.float32)


def _scramble(ids: Ints) -> Floats:
    """A number in 0..1 that looks random and depends on the id alone (SplitMix64's finaliser)."""
    x = (ids.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return ((x >> np.uint64(40)) / 2**24).astype(np.float32)


class Topology:
    """The order in which strands are drawn. It is shuffled, so any first part is a fair sample of the groom."""

    def __init__(self, strands: Strands) -> None:
        self.counts, self.ids, self.starts = strands.counts, strands.ids, strands.starts
        self.random = _scramble(np.arange(len(strands), dtype=np.int32) if self.ids is None else self.ids)
        self.order = np.argsort(self.random, kind="stable")
        self.slot_ends = np.cumsum(self.counts[self.order] + 2)

    def fits(self, strands: Strands) -> bool:
        return _same(self.counts, strands.counts) and _same(self.ids, strands.ids)

    @cached_property
    def slots(self) -> gpu.types.GPUTexture:
        counts = self.counts[self.order]
        total = self.slot_ends[-1]
        step = np.arange(total) - np.repeat(self.slot_ends - counts - 1, counts + 2)
        inside = step.clip(0, np.repeat(counts - 1, counts + 2))
        row, column = np.divmod(np.repeat(self.starts[self.order], counts + 2) + inside, shaders.ROW)
        # The order uses up the number's high bits, so the strand's gray is taken from its low ones.
        gray = (np.floor(self.random[self.order] * 2**20) % 1024 + 0.5) / 1024
        # Zero in the slots of no width; otherwise from one at the root to two at the tip.
        place = (step == inside) * (1 + inside / np.repeat(counts - 1, counts + 2))
        slots = _rows(total)
        for channel, values in enumerate((column, row, np.repeat(gray, counts + 2), place)):
            slots[:total, channel] = values
        return shaders.texture(slots.reshape(-1, shaders.ROW, 4))


def _same(a: np.ndarray | None, b: np.ndarray | None) -> bool:
    return a is b if a is None or b is None else np.array_equal(a, b)


class Hair:
    """Drawable strands. `previous`, the same hair before an edit, spares rebuilding what is unchanged."""

    def __init__(self, strands: Strands, previous: "Hair | None" = None) -> None:
        self.strands = strands
        self.topology: Topology = (
            previous.topology if previous and previous.topology.fits(strands) else Topology(strands)
        )
        self.sample = strands.select(self.topology.order[:400])
        self.corners = corners(strands.bounds)
        bends = np.linalg.norm(np.diff(self.sample.points, 2, axis=0), axis=1)
        strand_of = np.repeat(np.arange(len(self.sample)), self.sample.counts)
        bends = bends[strand_of[2:] == strand_of[:-2]]
        # How far the curve strays from a straight segment.
        self.bulge = float(np.quantile(bends, 0.9)) / 8 if len(bends) else 0.0

    def equals(self, strands: Strands) -> bool:
        pairs = ((getattr(self.strands, name), getattr(strands, name)) for name in ("points", "radii", "dyes"))
        return self.topology.fits(strands) and all(_same(*pair) for pair in pairs)

    @cached_property
    def points(self) -> gpu.types.GPUTexture:
        strands = self.strands.with_radii()
        assert strands.radii is not None
        rows = _rows(len(strands.points))
        for axis in range(3):
            rows[: len(strands.points), axis] = strands.points[:, axis]
        np.fmax(strands.radii, 1e-20, out=rows[: len(strands.points), 3])
        rows[self.topology.starts + strands.counts - 1, 3] *= -1
        return shaders.texture(rows.reshape(-1, shaders.ROW, 4))

    @cached_property
    def dyes(self) -> gpu.types.GPUTexture:
        dyes = np.zeros((1, 4), np.float32) if self.strands.dyes is None else self.strands.dyes
        rows = _rows(len(dyes))
        rows[: len(dyes)] = dyes
        return shaders.texture(rows.reshape(-1, shaders.ROW, 4), "RGBA16F")

    def steps(self, pixels_per_unit: float, tolerance: float) -> int:
        """Into how many pieces to cut a segment, to stay within `tolerance` pixels of the curve."""
        return min(max(math.ceil(math.sqrt(self.bulge * pixels_per_unit / tolerance)), 1), MOST_STEPS)

    def draw(
        self, view: View, matrix: Matrix, steps: int, share: float, least_width: float, seed: float, style: Style | None
    ) -> None:
        """Draws `share` of the strands, as much wider as they are fewer. With no `style`, they only hide."""
        last = int(self.topology.slot_ends[math.ceil(share * len(self.strands)) - 1]) - 1
        to_camera = view.to_camera @ matrix
        focal = view.focal * mean_scale(matrix) / share
        uniforms = [view.projection @ to_camera, to_camera / mean_scale(to_camera), (view.width, view.height), focal]
        uniforms += [least_width, steps, *divmod(last, shaders.ROW), seed, style is not None]
        uniforms += [self.strands.dyes is not None, (0, 0)]
        uniforms += [np.multiply((*dye[:3], 1), dye[3]) for dye in ((style.root, style.tip) if style else [NO_DYE] * 2)]
        chunks = -(-2 * steps * (last + 1) // shaders.CHUNK)
        lists = {"points": self.points, "slots": self.topology.slots, "dyes": self.dyes}
        shaders.draw(shaders.strip(), shaders.ribbon(), uniforms, chunks, **lists)


class Solid:
    """A mesh that hides and shadows hair."""

    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        self.vertices, self.triangles = vertices, triangles
        self.corners = corners(np.array([(axis.min(), axis.max()) for axis in vertices.T]).T)

    def equals(self, vertices: Floats, triangles: Ints) -> bool:
        return _same(self.vertices, vertices) and _same(self.triangles, triangles)

    @cached_property
    def batch(self) -> gpu.types.GPUBatch:
        triangles = gpu.types.GPUIndexBuf(type="TRIS", seq=self.triangles)
        return gpu.types.GPUBatch(type="TRIS", buf=shaders.vertex_buffer("position", self.vertices), elem=triangles)

    def draw(self, view: View, hair_view: View, matrix: Matrix) -> None:
        """`view` clips it, and `hair_view` gives its depth."""
        shaders.draw(self.batch, shaders.solid(), [view.to_clip @ matrix, hair_view.to_clip @ matrix])
