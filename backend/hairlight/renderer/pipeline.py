"""From a strand frame and a look to a picture."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.frame import Pixels, StrandFrame
from ..core.look import BLACK, SWATCH_SIDE, Codes, Look
from ..device import fast_dtype
from ..photos import open_photo
from ..weights import load_weights
from . import filters, finishing, showing, stages
from .calibration import Calibration, Drawing, Guides
from .constants import constant
from .encoding import encode_swatch
from .folding import Folder
from .grading import color_table, tone_curve, without_broad_light
from .launching import Launcher
from .networks import LATENT, LIGHT_CELLS, Networks
from .settings import LATTICE, Settings, pack

KEPT_LOOKS = 16
STRANDS = 0.65  # of the lighting stage's detail; all of it looks scratched, and flickers
HUE_SHARE = 0.5  # of the photo's changes in hue from place to place: the rest came from its own shape and light
SOFTNESS = 0.5  # pixels: no lens draws an edge as sharp as a box filter does, and what is sharper flickers


@dataclass(frozen=True, eq=False)
class Folded:
    """The three generators, with a look's codes folded in."""

    structure: stages.Generator
    lighting: stages.Generator
    light: Tensor  # the grid of head-sized shading that stands in for the guides
    hues: Tensor  # the grid of changes in log color


class Renderer:
    def __init__(self, device: torch.device, dtype: torch.dtype | None = None) -> None:
        """`dtype` is the generators' precision; by default the fastest that the device has."""
        self.device, self.dtype = device, dtype or fast_dtype(device)
        with torch.device("meta"):
            self.networks = Networks()
        self.weights = load_weights(self.networks, "renderer")
        self.networks.to(device)
        self._folders = Folder(self.networks.g3, self.dtype), Folder(self.networks.g2, self.dtype)
        self._launch, self._folded = Launcher(device), lru_cache(KEPT_LOOKS)(self._fold)

    @torch.inference_mode()
    def encode(self, swatch: bytes, name: str) -> Look:
        photo = open_photo(swatch, f"the swatch of {name}", SWATCH_SIDE)
        return Look(name, encode_swatch(self.networks, photo, self.device), self.weights, swatch)

    @torch.inference_mode()
    def render(self, frame: StrandFrame, codes: Codes, stage: str = "final", guided: bool = True) -> Pixels:
        """sRGB with straight alpha, the size of the frame. Without guides, the codes alone light the hair.

        Raises FloatingPointError if half precision overflows.
        """
        is_scene_lit = frame.brightness is not None
        numbers, bounds = pack(frame, without_broad_light(codes) if is_scene_lit else codes)
        given = {name: getattr(frame, name) for name in ("pixels", "overview", "dye", "light_color")}
        images = {name: image for name, image in given.items() if image is not None}
        work = _Work(self.fold(codes, guided), tuple(images), bounds, stage, guided, is_scene_lit, self.dtype)
        return self._launch(work, numbers, list(images.values()))

    def release(self) -> None:
        """Drops all that can be made again."""
        self._launch.release()
        self._folded.cache_clear()

    def fold(self, codes: Codes, guided: bool = True) -> Folded:
        return self._folded(
            np.concatenate([codes.structure, codes.lighting, codes.color], dtype="f4").tobytes(), guided
        )

    @torch.inference_mode()
    def _fold(self, codes: bytes, guided: bool) -> Folded:
        structure, lighting, color = torch.tensor(np.frombuffer(codes, "f4"), device=self.device).view(3, 1, LATENT)
        generators = self._folders[0].fold(structure), self._folders[1].fold(F.pad(lighting, (0, 1), value=guided))
        return Folded(*generators, self.networks.light(lighting), self.networks.hues(color))


@constant
def _grain(device: torch.device) -> Tensor:
    """About as much strand detail as the lighting stage adds, which the overview is too small to show."""
    return 0.12 * torch.from_numpy(np.random.default_rng(0).standard_normal((LATTICE,) * 2, np.float32)).to(device)


@dataclass(frozen=True)
class _Work:
    """A frame's work on the device. It never waits for a result, so that all of it fits in a CUDA graph."""

    folded: Folded
    images: tuple[str, ...]
    bounds: tuple[float, float]
    stage: str
    guided: bool
    is_scene_lit: bool
    filter_dtype: torch.dtype

    def __call__(self, numbers: Tensor, images: list[Tensor]) -> tuple[Tensor, Tensor]:
        planes = {name: image.permute(2, 0, 1)[None] for name, image in zip(self.images, images, strict=True)}
        drawing = Drawing(planes["pixels"])
        rgb, checked = self._draw(Settings.unpack(numbers, self.bounds), drawing, planes)
        parts = rgb, filters.blur(drawing.coverage, SOFTNESS, "replicate")
        red, green, blue, alpha = (c for x in parts for c in x[0].mul(255).add_(0.5).clamp_(0, 255).to(torch.uint8))
        return torch.stack([red, green, blue, alpha], -1), checked.sum().isfinite()

    def _draw(self, settings: Settings, drawing: Drawing, planes: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """sRGB, and an image that is finite if all went well."""
        if self.stage == "strands":
            return showing.show_strands(drawing.planes), drawing.coverage
        mask, extent = drawing.mask(), settings.extent
        cells = extent.cells(mask)
        calibration = Calibration(Drawing(planes["overview"]), settings.whole, settings.lighting, self.is_scene_lit)
        guides = calibration.guides(drawing, extent, cells)
        if not self.guided:
            light = extent.cells(mask, LIGHT_CELLS).scatter(self.folded.light)
            guides = Guides(drawing.random_gray(), light, light, guides.broad)

        edges = filters.edges(filters.ridges(guides.strands, mask, self.filter_dtype)[0], mask)
        if self.stage == "edges":
            return showing.show_edges(edges), edges
        orientation = stages.orient(self.folded.structure, edges, mask)
        if self.stage == "orientation":
            return showing.show_orientation(orientation), orientation

        detail = stages.shade(self.folded.lighting, orientation, mask, guides.gray, guides.light)
        # The stage draws strands a pixel wide, which a photo of a small head would not resolve.
        g = (
            filters.blur(guides.gray.addcmul(detail, extent.scale.clamp_(max=1), value=STRANDS), SOFTNESS, "replicate")
            * mask
        )
        curve = tone_curve(*_whole_gray(settings, calibration, g, drawing.coverage), settings.lighting.grays)
        if self.stage == "gray":
            return showing.show_gray(curve(g)), g

        colors = curve.then(color_table(settings.tones, settings.lighting.grays))
        rgb = colors(g).add_(cells.scatter(calibration.centred(self.folded.hues)), alpha=HUE_SHARE).exp_().sub_(BLACK)
        if "dye" in planes:
            finishing.add_dye(rgb, curve(g), planes["dye"])
        if self.is_scene_lit:
            finishing.add_scene_light(
                rgb, guides.broad, settings.brightness, planes.get("light_color"), drawing.coverage
            )
        if "dye" in planes or self.is_scene_lit:
            finishing.soften_highlights(rgb)
        return rgb, g


def _whole_gray(settings: Settings, calibration: Calibration, g: Tensor, coverage: Tensor) -> tuple[Tensor, Tensor]:
    """The whole groom's gray, and its hair: `g` where the frame shows hair, and the overview's gray elsewhere."""
    (columns, rows), (is_column, is_row) = settings.lattice, settings.is_in_frame
    seen, covered = (x[0, 0].index_select(0, rows).index_select(1, columns) for x in (g, coverage))
    is_shown = covered.mul_(is_column).mul_(is_row[:, None]) > 0.5
    expected, hair = (F.interpolate(x, scale_factor=2) for x in (calibration.gray, calibration.hair))
    return torch.where(is_shown, seen, expected.add_(_grain(g.device))), hair.masked_fill_(is_shown, 1)
