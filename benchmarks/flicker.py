"""Flicker.

Each groom turns by 0.5° a frame, at 512 x 512, from two sides in three looks. The error is the mean difference in 8-bit
luma between a frame and the one before, reprojected by depth, over solid hair. The paper's configuration is the same
networks with random strand colors alone, hard edges, and no guides or grading. The error is not corrected for the
pictures' contrast, which is the deviation of their luma.
"""

from itertools import pairwise

import inputs
import numpy as np
import torch
import torch.nn.functional as F
from figures import report, run
from rig import draw, orbit, whole
from scipy import ndimage

from hairlight import api
from hairlight.core.frame import COVERAGE, GRID, Pixels, StrandFrame
from hairlight.core.look import BLACK, LUMA, Codes, load_look
from hairlight.core.style import Style
from hairlight.core.view import View, transform
from hairlight.renderer import filters, stages
from hairlight.renderer.calibration import Drawing
from hairlight.renderer.guides import Extent
from hairlight.renderer.networks import LIGHT_CELLS
from hairlight.renderer.pipeline import Renderer
from hairlight.renderer.redrawing import as_pixels

SUITE = "slow"
SIZE, FRAMES, STEP = 512, 4, 0.5
LOOKS = ("espresso", "golden", "copper")


@torch.inference_mode()
def as_in_the_paper(renderer: Renderer, frame: StrandFrame, codes: Codes) -> Pixels:
    """Random strand colors alone, a hard edge threshold, no guides and no grading."""
    height, width = frame.pixels.shape[:2]
    drawing = Drawing(F.pad(torch.tensor(frame.pixels).permute(2, 0, 1)[None], (0, -width % GRID, 0, -height % GRID)))
    folded, mask = renderer.fold(codes, guided=False), drawing.mask()
    light = Extent.of(mask).cells(mask, LIGHT_CELLS).scatter(folded.light)
    orientation = stages.orient(folded.structure, filters.ridges(drawing.random_gray(), mask)[0].sign(), mask)
    gray = light + stages.shade(folded.lighting, orientation, mask, light, light)
    return as_pixels((gray + torch.tensor(codes.tint).view(3, 1, 1)).exp() - BLACK)[:height, :width]


def reprojection(now: tuple[View, StrandFrame], before: tuple[View, StrandFrame]) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of solid hair that both frames show, and where each was in the earlier one, as rows and columns."""
    (view, frame), (last_view, last_frame) = now, before
    assert frame.depth is not None and last_frame.depth is not None
    y, x = np.nonzero(whole(view, frame, frame.pixels[..., COVERAGE]) == 255)
    ndc = np.c_[(x + 0.5) / SIZE * 2 - 1, 1 - (y + 0.5) / SIZE * 2]
    rays = np.c_[ndc / view.projection.diagonal()[:2], -np.ones(len(x))]
    points = transform(np.linalg.inv(view.to_camera), rays * whole(view, frame, frame.depth)[y, x, None])
    was = last_view.pixels(points)[:, ::-1].T - 0.5
    depth = ndimage.map_coordinates(whole(last_view, last_frame, last_frame.depth), was, order=0)
    is_same = np.abs(depth / -transform(last_view.to_camera, points)[:, 2] - 1) < 0.005
    return np.array([y, x])[:, is_same], was[:, is_same]


def main() -> None:
    renderer = api.engine("cpu").renderer
    yaws = [start + STEP * index for start in (30, 150) for index in range(FRAMES)]
    for groom in inputs.grooms():
        errors: dict[str, list[tuple[float, float]]] = {"Hairlight": [], "paper": []}
        for look in map(load_look, LOOKS):
            shots = draw(groom, Style.of(look), lambda hair: [orbit(hair, yaw, SIZE) for yaw in yaws])
            crops = {
                "Hairlight": [renderer.render(frame, look.codes)[..., :3] for _, frame in shots],
                "paper": [as_in_the_paper(renderer, frame, look.codes) for _, frame in shots],
            }
            for before, now in pairwise(range(len(shots))):
                if now % FRAMES:
                    here, was = reprojection(shots[now], shots[before])
                    for name, pictures in crops.items():
                        luma, last = (whole(*shots[i], pictures[i] @ LUMA) for i in (now, before))
                        moved, shown = ndimage.map_coordinates(last, was, order=3), luma[tuple(here)]
                        errors[name].append((np.abs(shown - moved).mean(), shown.std()))
        (ours, our_contrast), (paper, paper_contrast) = (np.mean(values, axis=0) for values in errors.values())
        report(f"`{groom.name}`: the error", ours, "levels", ("The paper's configuration", paper))
        report(f"`{groom.name}`: the contrast", our_contrast, "levels", ("The paper's configuration", paper_contrast))


if __name__ == "__main__":
    run(main)
