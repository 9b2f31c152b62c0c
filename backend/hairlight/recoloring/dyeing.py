"""Gives hair a shade: each pixel's gray is moved to the shade's tones, and then looked up in its color map.

All that is smooth is planned on the hair's small maps. Only the strands are read from the photo at its full size.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch

from ..core.frame import Pixels
from ..core.look import BLACK, TONES, Codes
from ..core.strands import Floats
from ..core.style import tone_grays
from ..renderer.grading import GRAYS, tone_curve
from ..renderer.guides import Extent
from ..renderer.pipeline import Renderer
from .edges import Edges, refined
from .hair import WEIGHTS, Hair, Tile, blurred, luma
from .memory import Memory
from .strands import Comb
from .tones import kept_hues, rolled_off, without_glints

MOST_AMPLIFIED = 3.0  # times that a difference between neighboring pixels may grow
STRAND_CONTRAST = 0.3  # of the contrast of the shade's tones
LEAST_STRANDS = 0.07  # the contrast, in log gray, up to which strands are drawn into bleached hair
BRIGHTEST = 0.9  # the luma at which the sheen of pale hair flattens
SPARSE = 0.6  # how far the skin between a beard's whiskers is spared, whatever the new color
MOST_VARIED = 0.1  # in log color, that the color stage may move a hue
ROOTS = 0.7  # how much darker bleached hair is beside the skin, in log gray


@dataclass(frozen=True, eq=False)
class Dyeing:
    hair: Hair
    line: Floats | None  # of its Edges
    shading: Floats  # (h, w, 4): the smooth log gray before and after, the strands' gain, and how far glints are held
    hues: Floats  # (h, w, 3): the factors by which the color departs from the table's
    table: Floats  # (3, levels): the color of each of GRAYS
    bleach: float  # 0 unless the hair becomes paler, and 1 from black to blond
    comb: Comb | None = None
    strands: tuple[Floats, Floats] | None = None  # drawn ones, and how strong they are

    def apply(self, pixels: Pixels, matte: Pixels) -> None:
        for tile in self.hair.tiles():
            if matte[tile.place].any():
                rgb, share = tile.read(pixels), tile.read(matte)
                if self.line is not None:
                    share = refined(share, rgb, tile.enlarged(self.line))
                old = tile.unmixed(rgb, share, self.hair)
                tile.write(pixels, rgb + share * (self._dyed(tile, luma(old), share[0]) - old))

    def _dyed(self, tile: Tile, brightness: Floats, matte: Floats) -> Floats:
        if self.comb:
            brightness = (brightness - self.bleach * np.square(np.square(matte)) * self.comb.grain(tile)).clip(0)
        gray = _toned(np.log(brightness + BLACK), tile.enlarged(self.shading))
        if self.strands:
            gray += tile.enlarged(self.strands[0])[0] * tile.enlarged(self.strands[1])[0]
        return _looked_up(self.table, gray) * tile.enlarged(self.hues)


def plan_dyeing(
    hair: Hair, pixels: Pixels, shade: Codes, renderer: Renderer | None, memory: Memory, is_still: bool, is_beard: bool
) -> Dyeing:
    """With no renderer, the color is the table's alone. Drawn strands would not move with a video's hair."""
    memory.watch_for_cut(own_tint := hair.mean(hair.log))
    own_tint = memory.steadied("tint", own_tint)
    paling = float((shade.tint - own_tint) @ WEIGHTS)
    # A vivid color has a dark luma, yet shows on the skin as a pale one does.
    bleach = float(np.clip((max(paling, 0.6 * (shade.tint - own_tint).max()) - 0.1) / 0.7, 0, 1))
    sifting = max(bleach, SPARSE * is_beard)
    edges = Edges.of(hair, sifting)
    if sifting:
        matte = np.minimum(hair.matte, refined(hair.matte, _planes(hair.rgb), _planes(edges.line)))
        hair = replace(Hair.unmixed(hair.box, hair.rgb, matte, hair.sigma), behind=hair.behind)

    gray = np.log(np.exp(hair.log) @ WEIGHTS)
    shading, contrast = _shading(hair, gray, edges.skin * (1 - 0.6 * is_beard), shade, paling, bleach, memory)
    toned = _toned(gray, _planes(shading))
    hues = 0.5 * kept_hues(own_tint, shade.tint) * (hair.log - gray[..., None])
    if renderer:
        # The stage knows solid hair on a scalp. Elsewhere it strays, so it counts for less.
        solid = (4 * hair.matte / hair.matte.max() - 1).clip(0, 1)
        varied = _varied_hues(renderer, shade, solid).clip(-MOST_VARIED, MOST_VARIED)
        hues += varied * (solid**4)[..., None] * (1 - 0.7 * is_beard)
    hues = np.exp(hair.centred(hair.smooth(hues - (hues @ WEIGHTS)[..., None], 2 * hair.sigma)))
    table = _table(shade.tones, toned, _planes(hues), hair.matte**4, memory)

    comb = Comb.of(hair, pixels) if bleach else None
    dyeing = Dyeing(hair, edges.line if sifting else None, shading, hues, table, bleach, comb)
    if dyeing.comb and is_still:
        lack = bleach * np.sqrt((LEAST_STRANDS**2 - (1.7 * contrast) ** 2).clip(0))
        return replace(dyeing, strands=(dyeing.comb.drawn_strands(), lack))
    return dyeing


@torch.inference_mode()
def _varied_hues(renderer: Renderer, shade: Codes, matte: Floats) -> Floats:
    """(h, w, 3): how the color stage moves the log color from place to place."""
    mask = torch.from_numpy(matte).float()[None, None]
    return Extent.of(mask).cells(mask).scatter(renderer.fold(shade).hues.cpu())[0].permute(1, 2, 0).numpy()


def _shading(
    hair: Hair, gray: Floats, skin: Floats, shade: Codes, paling: float, bleach: float, memory: Memory
) -> tuple[Floats, Floats]:
    """The maps that `_toned` takes, and the contrast of the strands that they give."""
    before, wanted = hair.smooth(gray), tone_grays(shade.tones)
    # Some of the broad shading belongs to the old color: dark roots, bleached ends, another person's hair.
    broad = 0.3 * min(abs(paling), 1.5) * hair.centred(hair.smooth(gray, 12 * hair.sigma))
    solid = (gray - broad)[hair.matte >= 0.8 * hair.matte.max()]
    own = memory.steadied("tones", np.quantile(solid, (np.arange(3 * TONES) + 0.5) / (3 * TONES)))
    ratio = float((wanted.std() + 0.01) / (own.std() + 0.01))
    samples, grays, smooth = (torch.from_numpy(x).float()[None] for x in (own, wanted, before - broad))
    matched = tone_curve(samples, torch.ones_like(samples), grays)(smooth[None])[0, 0].numpy()
    # Paled hair with more contrast than the photo gave it looks like oil paint.
    most = 1.7 - 0.55 * min(2 * bleach, 1)
    after = (0.6 * matched + 0.4 * ratio * (before - broad - own.mean())) * min(most / ratio, 1)

    # Sheen is white, so it stands out less from pale hair; and at the rim, what is bright is mostly the background.
    rim = bleach * (4 * blurred(1 - hair.matte, hair.sigma)).clip(0, 1)
    paleness = np.clip((np.exp(shade.tint) @ WEIGHTS - 0.4) / 0.2, 0, 1)  # 0 for copper, and 1 for blond
    fringe = (2 * blurred(skin, 4 * hair.sigma)).clip(0, 1)  # where it is mostly the forehead
    after -= bleach * (0.25 * paleness + 0.4 * fringe) * after.clip(0)
    after -= 0.6 * rim * (after + 0.25).clip(0)
    after -= ROOTS * bleach * skin * (after + 1.2).clip(0, 1)
    # Near white, there is no room for the highlights that would make up for deep shadows.
    after *= np.clip((1.05 - np.exp(shade.tint) @ WEIGHTS) / 0.3, 0.6, 1)

    contrast = np.sqrt(hair.smooth(np.square(gray - before), 2.5 * hair.sigma))
    darkening = float(np.clip(-paling, 0, 1.5))  # dark hair shows its strands by their glints, which pale hair lacks
    gain = np.sqrt(ratio * STRAND_CONTRAST * (1 + darkening) * float(wanted.std()) / (contrast + 0.01))
    gain = np.minimum(gain, MOST_AMPLIFIED * np.exp(before - after - shade.tint @ WEIGHTS)).clip(
        0, most + 2 * darkening
    )
    return np.dstack([before, after, gain, max(paling, 0.5 * bleach) * (0.8 + 2.5 * rim)]).astype(
        np.float32
    ), gain * contrast


def _toned(gray: Floats, shading: Floats) -> Floats:
    before, after, gain, paling = shading
    return after + np.tanh(gain * without_glints(gray - before, paling))


def _color_map(tones: Floats, gray: Floats) -> Floats:
    """Planes of log color."""
    grays = tone_grays(tones)
    return np.array([gray + np.interp(gray, grays, channel - grays) for channel in tones.T], np.float32)


def _table(tones: Floats, gray: Floats, hues: Floats, weight: Floats, memory: Memory) -> Floats:
    """The color map, shifted until the hair's mean color is that of the tones."""
    knee, top = tone_grays(tones)[[-3, -1]]
    room = max(min(3 * (top - knee), np.log(BRIGHTEST + BLACK) - tones[-3] @ WEIGHTS), 0.05)
    log = _color_map(tones, np.minimum(GRAYS, knee) + room * np.tanh((GRAYS - knee).clip(0) / room))
    shift = np.zeros((3, 1), np.float32)
    for _ in range(5):
        mean = np.tensordot(_looked_up(_shown(log + shift), gray) * hues, weight / weight.sum())
        shift += np.log(np.exp(tones).mean(axis=0) / (mean + BLACK))[:, None]
    return _shown(log + memory.steadied("shift", shift))


def _shown(log: Floats) -> Floats:
    """Planes of sRGB. The middle channel keeps its place between the others, or golden highlights would turn green."""
    rgb = (np.exp(log) - BLACK).clip(0)
    low, high = rgb.min(axis=0), rgb.max(axis=0)
    return rolled_off(low) + (rolled_off(high) - rolled_off(low)) * (rgb - low) / (high - low + 1e-6)


def _looked_up(table: Floats, gray: Floats) -> Floats:
    step = float(GRAYS[1] - GRAYS[0])
    return table.take((gray * (1 / step) + (0.5 - float(GRAYS[0]) / step)).astype(np.intp), axis=1, mode="clip")


def _planes(values: Floats) -> Floats:
    return values.transpose(2, 0, 1)
