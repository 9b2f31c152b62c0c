"""From a strand frame and a look to a picture."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.frame import Pixels, StrandFrame
from ..core.look import BLACK, SWATCH_SIDE, Codes, Look
from ..device import fast_dtype
from ..photos import open_photo
from ..weights import load_weights
from . import filters, finishing, stages
from .calibration import Calibration, Drawing
from .encoding import encode_swatch
from .folding import Folder, Generator
from .grading import ColorCorrection, ToneCurve, without_broad_light
from .guides import Extent
from .networks import Networks

KEPT_LOOKS = 16
APRON = 4
SOFTNESS = 0.5  # pixels: no lens draws an edge as sharp as a box filter does, and what is sharper flickers


@dataclass(frozen=True, eq=False)
class _Stages:
    """The three generators, with a look folded in."""

    structure: Generator
    lighting: Generator
    color: Generator
    tint: Tensor

    def paint(self, g: Tensor, mask: Tensor, extent: Extent, step: int = 4) -> Tensor:
        """Log RGB. G1 gives the gains and biases that take gray to it, for every `step` pixels."""
        small = [filters.reduced(x, step) for x in (g, g * g, mask)]
        inputs = torch.cat([*small, *extent.reduced(step).coordinates(small[2])], 1)
        # G1 tints what lies next to its zero padding.
        output = self.color([F.pad(inputs, (APRON,) * 4, "replicate")])[..., APRON:-APRON, APRON:-APRON].contiguous()
        output.mul_(0.25).add_(torch.cat([torch.ones_like(self.tint), self.tint]).view(1, 6, 1, 1))
        gain, bias = F.interpolate(output, scale_factor=step, mode="bilinear").chunk(2, 1)
        return bias.addcmul_(gain, g)


class Renderer:
    def __init__(self, device: torch.device, dtype: torch.dtype | None = None) -> None:
        """`dtype` is the generators' precision; by default the fastest that the device has."""
        self.device, self.dtype = device, dtype or fast_dtype(device)
        self.networks = Networks()
        self.weights = load_weights(self.networks, "renderer")
        self.networks.to(device)
        self._folders = [Folder(unet, self.dtype) for unet in (self.networks.g3, self.networks.g2, self.networks.g1)]
        self._folded: dict[bytes, _Stages] = {}

    @torch.inference_mode()
    def encode(self, swatch: bytes, name: str) -> Look:
        photo = open_photo(swatch, f"the swatch of {name}", SWATCH_SIDE)
        return Look(name, encode_swatch(self.networks, photo, self.device), self.weights, swatch)

    @torch.inference_mode()
    def render(self, frame: StrandFrame, codes: Codes, stage: str = "final") -> Pixels:
        """sRGB with straight alpha, the size of the frame."""
        drawing = Drawing(frame.pixels, self.device)
        channels = [
            *self._run(frame, drawing, codes, stage)[0],
            filters.blur(drawing.coverage, SOFTNESS, "replicate")[0, 0],
        ]
        if not channels[0].sum().isfinite():
            raise FloatingPointError("The picture is not finite.")
        picture = torch.stack([channel.mul_(255).add_(0.5).clamp_(0, 255).to(torch.uint8) for channel in channels], -1)
        return picture[: frame.box.height, : frame.box.width].contiguous().cpu().numpy()

    def release(self) -> None:
        """Drops all that can be made again."""
        self._folded.clear()

    def _run(self, frame: StrandFrame, drawing: Drawing, codes: Codes, stage: str) -> Tensor:
        if stage == "strands":
            return stages.show_strands(drawing.planes)
        if frame.brightness is not None:
            codes = without_broad_light(codes)
        generators, calibration = self.fold(codes), Calibration(frame, codes, self.device)
        mask, extent = drawing.mask, calibration.extent_in(frame)
        guides = calibration.guides(drawing, extent)

        wide = torch.float32 if self.dtype == torch.float16 else self.dtype
        edges = filters.edges(filters.ridges(drawing.random_gray().add_(guides.shade, alpha=2), mask, wide)[0], mask)
        if stage == "edges":
            return stages.show_edges(edges)

        orientation = generators.structure([edges, mask])
        orientation[:, 2:].add_(edges, alpha=0.4)
        orientation.mul_(mask)
        if stage == "orientation":
            return stages.show_orientation(orientation)

        g = generators.lighting([orientation, mask, 3 * guides.relief, 2 * guides.light, *extent.coordinates(mask)])
        # The stage draws strands a pixel wide, which a photo of a small head would not resolve.
        g.add_(orientation[:, 2:], alpha=0.15).mul_(min(extent.scale, 1))
        g = filters.blur(g.add_(calibration.graded(guides)), SOFTNESS, "replicate")
        curve = ToneCurve(calibration.gray_samples(frame, g), codes.tones, self.device)
        g = curve(g).mul_(mask)
        if stage == "gray":
            return stages.show_gray(g)

        # What the color stage gets wrong on the overview, it gets wrong on the frame.
        whole = curve(calibration.gray).mul_(calibration.drawing.mask)
        trial = generators.paint(whole, calibration.drawing.mask, calibration.extent, step=2)
        correction = ColorCorrection(trial, whole, calibration.hair, codes.tones)
        rgb = correction(generators.paint(g, mask, extent), g).exp_().sub_(BLACK)
        if frame.dye is not None:
            finishing.add_dye(rgb, g, frame.dye)
        if frame.brightness is not None:
            broad = guides.broad + calibration.mean_shade
            finishing.add_scene_light(rgb, broad, frame.brightness, frame.light_color, drawing.coverage)
        if frame.dye is not None or frame.brightness is not None:
            finishing.soften_highlights(rgb)
        return rgb

    def fold(self, codes: Codes) -> _Stages:
        key = np.r_[codes.structure, codes.lighting, codes.color, codes.tint].tobytes()
        generators = self._folded.pop(key, None)
        if generators is None:
            both_guides = np.ones(2, np.float32)
            inputs = codes.structure, np.r_[codes.lighting, both_guides], np.r_[codes.color, codes.tint + 1.2]
            structure, lighting, color = (
                folder.fold(torch.tensor(code, device=self.device)[None])
                for folder, code in zip(self._folders, inputs, strict=True)
            )
            generators = _Stages(structure, lighting, color, torch.tensor(codes.tint, device=self.device))
        self._folded[key] = generators
        if len(self._folded) > KEPT_LOOKS:
            del self._folded[next(iter(self._folded))]
        return generators
