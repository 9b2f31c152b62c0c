"""Photo to photo: a photo's own hair, rendered again in another light or color.

The hair is rendered twice at the networks' scale, in its own look and in the new one. The photo takes the smooth
change between the two, and keeps its own strands.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from .core.color import to_bytes
from .core.errors import HairlightError
from .core.frame import BRIGHTEST, MEAN_SHADING, OVERVIEW_SIZE, StrandFrame
from .core.lights import KeyLight
from .core.look import BLACK, SWATCH_SIDE, SWATCH_SPREAD, Codes
from .core.protocol import Mask
from .core.strands import Floats
from .core.style import NO_DYE, RANGES, Style, tone_grays
from .engine import Engine, shared_engine
from .photos import Photo, open_photo
from .recoloring.hair import WEIGHTS, Hair, Tile, luma, to_picture
from .recoloring.tones import kept_hues, rolled_off, without_glints
from .renderer.calibration import MEAN_RANDOM
from .renderer.finishing import SHOULDER
from .renderer.guides import LIGHT_SIGMA
from .segmenter.looking import surrounding
from .segmenter.matting import OUTWARD, sharpen_matte, solve_matte
from .segmenter.pipeline import HairRegion
from .segmenter.swatch import spread_of

DETAIL_SIGMA = 3.0  # pixels at the networks' scale: what is finer comes from the photo


def relight(photo: Path, restyle: Callable[[Style], Style], device: str = "auto") -> Image.Image:
    """The photo at its full size, with its hair in the style that `restyle` makes of the hair's own."""
    opened = open_photo(photo)
    return relight_photo(shared_engine(device), opened, restyle)


def relight_photo(
    engine: Engine, photo: Photo, restyle: Callable[[Style], Style], region: Mask | None = None
) -> Image.Image:
    """`region` says where the hair is, in place of the segmenter."""
    found = engine.find_hair(photo, region)
    own = Style.of(engine.look_of(photo, found))
    style = replace(restyle(own), light="camera")
    hair = _hair_in(photo, found)
    change, pixels = _Change.of(engine, hair, own, style), photo.rgb.copy()
    for tile in hair.tiles():
        if (matte := tile.enlarged(hair.matte)).any():
            tile.write(pixels, change.apply(tile.read(pixels), matte, hair, tile))
    return to_picture(pixels, photo)


def _hair_in(photo: Photo, region: HairRegion) -> Hair:
    """At the networks' scale or less."""
    image = Image.fromarray(photo.rgb)
    mask = region.placed(image.size).point(lambda value: 255 * (value > 127))
    bounds = np.reshape(mask.getbbox() or region.box, (2, 2))
    scale = min(SWATCH_SPREAD / spread_of(mask), SWATCH_SIDE / np.ptp(bounds, axis=0).max())
    box = left, top, right, bottom = surrounding(bounds, (OUTWARD + 6) / scale, image.size)
    width, height = (max(round(side * scale), 1) for side in (right - left, bottom - top))
    rgb = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC, box), np.float32) / 255
    matte = solve_matte(rgb, np.asarray(mask.resize((width, height), Image.Resampling.BILINEAR, box)) > 127)
    matte = np.clip((matte - 0.04) / 0.88, 0, 1)
    if matte.max() < 0.5:
        raise HairlightError(f"The hair in {photo.name} is too thin to relight.")
    return Hair.unmixed(box, rgb, matte, DETAIL_SIGMA)


def _frame(hair: Hair, shading: Floats, agreement: float) -> StrandFrame:
    """The photo's strands stand in for drawn ones. `shading` is a log gray with a mean of zero."""
    gray = hair.log @ WEIGHTS
    strands = MEAN_RANDOM * np.exp(gray - hair.smooth(gray, 2 * DETAIL_SIGMA))
    stored = ((MEAN_SHADING**0.4545 + BLACK) * np.exp(shading / 2) - BLACK) / BRIGHTEST**0.4545
    pixels = to_bytes(np.dstack([strands, stored, strands, hair.matte]))
    height, width = gray.shape
    side = max(height, width)
    left, top = (width - side) // 2, (height - side) // 2
    square = Image.fromarray(pixels).crop((left, top, left + side, top + side))
    overview = np.asarray(square.resize((OVERVIEW_SIZE,) * 2, Image.Resampling.BOX))
    return StrandFrame(pixels, (0, 0), overview, (left + side / 2, top + side / 2), side / OVERVIEW_SIZE, agreement)


def _lit_by(hair: Hair, light: KeyLight) -> Floats:
    """The log shading of a head-like dome inflated from the matte, less its mean."""
    y, x = np.indices(hair.matte.shape, np.float32)
    x, y = (axis - np.average(axis, weights=hair.matte) for axis in (x, y))
    x, y = (axis / (2.2 * np.sqrt(np.average(axis**2, weights=hair.matte)) + 1) for axis in (x, y))
    swell = ndimage.gaussian_filter(hair.matte, LIGHT_SIGMA / 2, mode="nearest")
    down, across = (ndimage.sobel(swell, axis) * LIGHT_SIGMA / 16 for axis in (0, 1))
    normals = np.dstack([x - across, down - y, np.sqrt(np.maximum(1 - x**2 - y**2, 0.1))])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    halfway = light.direction + np.array([0, 0, 1.001])
    sheen = (normals @ halfway / np.linalg.norm(halfway)).clip(0) ** (24 - 16 * light.softness)
    direct = ((normals @ light.direction + 0.3) / 1.3).clip(0) ** 2 + 0.5 * sheen
    return hair.centred(np.log(0.4 * light.fill + (1 - light.fill) * direct) / 2.2)


@dataclass(frozen=True, eq=False)
class _Change:
    """How the log color of the hair changes."""

    before: Floats  # rendered in its own look, and smoothed
    after: Floats  # and in the new one
    slopes: tuple[Floats, Floats]  # how each channel follows the gray of a strand, before and after
    kept_hues: float

    @classmethod
    def of(cls, engine: Engine, hair: Hair, own: Style, style: Style) -> "_Change":
        old, new = own.codes(), _natural_codes(engine, style)
        light, unturned = (KeyLight.of(each, np.eye(3)) for each in (style, replace(style, turn=0, tilt=0)))
        gray = hair.centred(hair.log @ WEIGHTS)
        broad = hair.smooth(gray, LIGHT_SIGMA)
        # The photo's own broad light gives way as far as the new one differs from it.
        replaced = 1 - light.agreement * np.exp(-np.abs(new.layout - old.layout).mean() / 0.03)
        lit = _lit_by(hair, light)
        frames = _frame(hair, gray, 1), _frame(hair, gray + replaced * (lit - 0.8 * broad), light.agreement)
        before, after = (
            hair.smooth(np.log(engine.render_frame(frame, codes)[..., :3] / np.float32(255) + BLACK))
            for frame, codes in zip(frames, (old, new), strict=True)
        )
        # The renderer holds the light to the reference's contrast, so an even one would not be seen to turn.
        after += 0.5 * (lit - _lit_by(hair, unturned))[..., None]
        # A wide, soft edge is mostly the hair's shadow on the skin, which would turn to haze if it paled in full.
        softness = ndimage.gaussian_filter(4 * hair.matte * (1 - hair.matte), DETAIL_SIGMA)
        after -= (0.6 * softness**2 * ((after - before) @ WEIGHTS).clip(0))[..., None]
        return cls(before, after, (_slopes(old, old), _slopes(new, old)), kept_hues(old.tint, new.tint))

    def apply(self, rgb: Floats, matte: Floats, hair: Hair, tile: Tile) -> Floats:
        before, after = map(tile.enlarged, (self.before, self.after))
        if hair.cell > 1.25:
            planes = rgb, tile.enlarged(hair.rgb), matte, tile.enlarged(hair.color), tile.enlarged(hair.behind)
            matte = sharpen_matte(*(each.T for each in planes)).T
        old = tile.unmixed(rgb, matte, hair)
        log = np.log(old + BLACK)
        detail = luma(log - before)  # what the photo has and the smooth render lacks
        hues = log - before - np.multiply.outer(self.slopes[0], detail)
        detail = without_glints(detail, luma(after - before))
        new = np.exp(after + np.multiply.outer(self.slopes[1], detail) + self.kept_hues * hues) - BLACK
        # Only what becomes brighter than it was rolls off.
        return rgb + matte * (rolled_off(new, np.clip(old, SHOULDER, 0.999)) - old)


def _natural_codes(engine: Engine, style: Style) -> Codes:
    """With less contrast for a color that is paler than the lighting's hair, and more for a darker one.

    Light passes through pale hair and fills its shadows, while black hair is seen by its highlights alone.
    """
    plain = replace(style, contrast=1, gloss=1, exposure=0)
    codes = plain.codes(engine.codes)
    lighting = replace(plain, color=style.lighting, swatch=NO_DYE).codes(engine.codes)
    paler = float((codes.tint - lighting.tint) @ WEIGHTS)
    wanted = tone_grays(lighting.tones).std() * np.exp(-0.3 * paler)
    contrast = style.contrast * (wanted + 0.01) / (tone_grays(codes.tones).std() + 0.01)
    return replace(style, contrast=min(float(contrast), RANGES["contrast"][1])).codes(engine.codes)


def _slopes(codes: Codes, own: Codes) -> Floats:
    """Of each channel of a look's tones against the photo's own gray. The limits keep strands clear of noise."""
    grays, own_grays = tone_grays(codes.tones), tone_grays(own.tones)
    gain = np.clip((grays.std() + 0.01) / (own_grays.std() + 0.01), 0.3, 2)
    return (gain * (grays @ (codes.tones - codes.tint) + 1e-3) / (grays @ grays + 1e-3)).astype(np.float32)
