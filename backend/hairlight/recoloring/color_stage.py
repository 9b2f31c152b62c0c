"""The renderer's color stage, on a photo's gray."""

import numpy as np
import torch

from ..core.frame import GRID
from ..core.look import Codes
from ..core.strands import Floats
from ..renderer.grading import ColorCorrection
from ..renderer.guides import Extent
from ..renderer.pipeline import Renderer


@torch.inference_mode()
def painted(renderer: Renderer, shade: Codes, gray: Floats, matte: Floats) -> Floats:
    """(h, w, 3) log color, held to the shade's tones. Unlike a table's, it varies from place to place."""
    height, width = gray.shape
    planes = np.pad(np.array([gray * matte, matte], np.float32), ((0, 0), (0, -height % GRID), (0, -width % GRID)))
    g, mask = torch.from_numpy(planes).to(renderer.device)[None].split(1, 1)
    log = renderer.fold(shade).paint(g, mask, Extent.of(mask), step=2)
    log = ColorCorrection(log, g, mask > 0.5 * mask.max(), shade.tones)(log, g)
    return log[0, :, :height, :width].permute(1, 2, 0).cpu().numpy()
