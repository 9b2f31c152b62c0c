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

from .core.errors import HairlightError
from .core.frame import BRIGHTEST, MEAN_SHADING, OVERVIEW_SIZE, Pixels, StrandFrame
from .core.lights import KeyLight
from .core.look import BLACK, LUMA, SWATCH_SIDE, SWATCH_SPREAD, Codes
from .core.protocol import Mask
from .core.strands import Floats
from .core.style import NO_DYE, RANGES, Style, tone_grays
from .engine import Engine
from .photos import Photo, open_photo
from .renderer.calibration import MEAN_RANDOM
from .renderer.finishing import SHOULDER
from .renderer.guides import LIGHT_SIGMA
from .segmenter.matting import OUTWARD, sharpen_matte, solve_matte, spread, unmix
from .segmenter.pipeline import HairRegion, Rectangle
from .segmenter.swatch import spread_of

DETAIL_SIGMA = 3.0  # pixels at the networks' scale: what is finer comes from the photo
BAND_PIXELS = 1_000_000  # the full-size photo is changed in bands of rows, which bounds memory
WEIGHTS = np.array(LUMA, np.float32)


def relight(photo: Path, restyle: Callable[[Style], Style], device: str = "auto") -> Image.Image:
    """The photo at its full size, with its hair in the style that `restyle` makes of the hair's own."""
    opened = open_photo(photo)
    return relight_photo(Engine(device), opened, restyle)


def relight_photo(
    engine: Engine, photo: Photo, restyle: Callable[[Style], Style], region: Mask | None = None
) -> Image.Image:
    """`region` says where the hair is, in place of the segmenter."""
    found = engine.find_hair(photo, region)
    own = Style.of(engine.look_of(photo, found))
    style = replace(restyle(own), light="camera")
    hair = _Hair.of(photo, found)
    change = _Change.of(engine, hair, own, style)

    picture = Image.fromarray(photo.rgb)
    left, top, right, bottom = hair.box
    rows = max(BAND_PIXELS // (right - left), 1)
    for start in range(top, bottom, rows):
        band = left, start, right, min(start + rows, bottom)
        changed = change.apply(photo.rgb[start : band[3], left:right] / np.float32(255), hair, band)
        picture.paste(Image.fromarray(_to_bytes(changed)), band)
    if photo.alpha is not None:
        picture.putalpha(Image.fromarray(photo.alpha))
    return picture


@dataclass(frozen=True, eq=False)
class _Hair:
    """The part of a photo that holds its hair, at the networks' scale or less."""

    box: Rectangle  # in the photo
    rgb: Floats
    matte: Floats
    color: Floats  # of the hair alone, smooth
    behind: Floats  # of what is behind it, smooth
    log: Floats  # the log color of the hair alone, with its strands
    is_reduced: bool

    @classmethod
    def of(cls, photo: Photo, region: HairRegion) -> "_Hair":
        image = Image.fromarray(photo.rgb)
        mask = region.placed(image.size).point(lambda value: 255 * (value > 127))
        bounds = np.reshape(mask.getbbox() or region.box, (2, 2))
        scale = min(SWATCH_SPREAD / spread_of(mask), SWATCH_SIDE / np.ptp(bounds, axis=0).max())
        margin = (OUTWARD + 6) / scale
        left, top, right, bottom = (
            np.add(bounds, [[-margin], [margin]]).clip(0, image.size).astype(int).ravel().tolist()
        )
        box = left, top, right, bottom
        width, height = (max(round(side * scale), 1) for side in (right - left, bottom - top))
        rgb = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC, box), np.float32) / 255
        matte = solve_matte(rgb, np.asarray(mask.resize((width, height), Image.Resampling.BILINEAR, box)) > 127)
        matte = np.clip((matte - 0.04) / 0.88, 0, 1)
        if matte.max() < 0.5:
            raise HairlightError(f"The hair in {photo.name} is too thin to relight.")
        color, behind = spread(rgb, matte**6, DETAIL_SIGMA), spread(rgb, (1 - matte) ** 6, DETAIL_SIGMA)
        log = np.log(unmix(rgb, matte[..., None], color, behind) + BLACK)
        return cls(box, rgb, matte, color, behind, log, scale < 0.8)

    def enlarged(self, small: Floats, band: Rectangle) -> Floats:
        """The part of an (H, W, C) map of this hair that lies under some rows of the photo."""
        height, width = small.shape[:2]
        first, last = ((row - self.box[1]) * height / (self.box[3] - self.box[1]) for row in band[1::2])
        size, rows = (band[2] - band[0], band[3] - band[1]), (0, first, width, min(last, height))
        planes = (Image.fromarray(np.ascontiguousarray(plane, np.float32)) for plane in np.moveaxis(small, 2, 0))
        return np.dstack([np.asarray(plane.resize(size, Image.Resampling.BILINEAR, rows)) for plane in planes])

    def smooth(self, values: Floats, sigma: float = DETAIL_SIGMA) -> Floats:
        return spread(values, self.matte**2, sigma)

    def frame(self, shading: Floats, agreement: float) -> StrandFrame:
        """The photo's strands stand in for drawn ones. `shading` is a log gray with a mean of zero."""
        gray = self.log @ WEIGHTS
        strands = MEAN_RANDOM * np.exp(gray - self.smooth(gray[..., None], 2 * DETAIL_SIGMA)[..., 0])
        stored = ((MEAN_SHADING**0.4545 + BLACK) * np.exp(shading / 2) - BLACK) / BRIGHTEST**0.4545
        pixels = _to_bytes(np.dstack([strands, stored, strands, self.matte]))
        height, width = gray.shape
        side = max(height, width)
        left, top = (width - side) // 2, (height - side) // 2
        square = Image.fromarray(pixels).crop((left, top, left + side, top + side))
        overview = np.asarray(square.resize((OVERVIEW_SIZE,) * 2, Image.Resampling.BOX))
        return StrandFrame(pixels, (0, 0), overview, (left + side / 2, top + side / 2), side / OVERVIEW_SIZE, agreement)

    def lit_by(self, light: KeyLight) -> Floats:
        """The log shading of a head-like dome inflated from the matte, less its mean."""
        y, x = np.indices(self.matte.shape, np.float32)
        x, y = (axis - np.average(axis, weights=self.matte) for axis in (x, y))
        x, y = (axis / (2.2 * np.sqrt(np.average(axis**2, weights=self.matte)) + 1) for axis in (x, y))
        swell = ndimage.gaussian_filter(self.matte, LIGHT_SIGMA / 2, mode="nearest")
        down, across = (ndimage.sobel(swell, axis) * LIGHT_SIGMA / 16 for axis in (0, 1))
        normals = np.dstack([x - across, down - y, np.sqrt(np.maximum(1 - x**2 - y**2, 0.1))])
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        halfway = light.direction + np.array([0, 0, 1.001])
        sheen = (normals @ halfway / np.linalg.norm(halfway)).clip(0) ** (24 - 16 * light.softness)
        direct = ((normals @ light.direction + 0.3) / 1.3).clip(0) ** 2 + 0.5 * sheen
        return self.centred(np.log(0.4 * light.fill + (1 - light.fill) * direct) / 2.2)

    def centred(self, values: Floats) -> Floats:
        return (values - np.average(values, weights=self.matte)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class _Change:
    """How the log color of the hair changes."""

    before: Floats  # rendered in its own look, and smoothed
    after: Floats  # and in the new one
    slopes: tuple[Floats, Floats]  # how each channel follows the gray of a strand, before and after
    kept_hues: float  # the share that stays of the photo's own variations of hue

    @classmethod
    def of(cls, engine: Engine, hair: _Hair, own: Style, style: Style) -> "_Change":
        old, new = own.codes(), _natural_codes(engine, style)
        light, unturned = (KeyLight.of(each, np.eye(3)) for each in (style, replace(style, turn=0, tilt=0)))
        gray = hair.centred(hair.log @ WEIGHTS)
        broad = hair.smooth(gray[..., None], LIGHT_SIGMA)[..., 0]
        # The photo's own broad light gives way as far as the new one differs from it.
        replaced = 1 - light.agreement * np.exp(-np.abs(new.layout - old.layout).mean() / 0.03)
        lit = hair.lit_by(light)
        frames = hair.frame(gray, 1), hair.frame(gray + replaced * (lit - 0.8 * broad), light.agreement)
        before, after = (
            hair.smooth(np.log(engine.renderer.render(frame, codes)[..., :3] / np.float32(255) + BLACK))
            for frame, codes in zip(frames, (old, new), strict=True)
        )
        # The renderer holds the light to the reference's contrast, so an even one would not be seen to turn.
        after += 0.5 * (lit - hair.lit_by(unturned))[..., None]
        # A wide, soft edge is mostly the hair's shadow on the skin, which would turn to haze if it paled in full.
        softness = ndimage.gaussian_filter(4 * hair.matte * (1 - hair.matte), DETAIL_SIGMA)
        after -= (0.6 * softness**2 * ((after - before) @ WEIGHTS).clip(0))[..., None]
        kept_hues = float(np.exp(-np.abs(new.tint - old.tint).max() / 0.25))
        return cls(before, after, (_slopes(old, old), _slopes(new, old)), kept_hues)

    def apply(self, rgb: Floats, hair: _Hair, band: Rectangle) -> Floats:
        maps = hair.matte[..., None], hair.color, hair.behind, self.before, self.after
        matte, color, behind, before, after = (hair.enlarged(small, band) for small in maps)
        if hair.is_reduced:
            matte = sharpen_matte(rgb, hair.enlarged(hair.rgb, band), matte, color, behind)
        old = unmix(rgb, matte, color, behind)
        log = np.log(old + BLACK)
        detail = (log - before) @ WEIGHTS  # what the photo has and the smooth render lacks
        hues = log - before - self.slopes[0] * detail[..., None]
        # A glint that is several times as bright as dark hair cannot be that on pale hair.
        detail /= 1 + 0.8 * detail.clip(0) * ((after - before) @ WEIGHTS).clip(0)
        log = after + self.slopes[1] * detail[..., None] + self.kept_hues * hues
        new = np.exp(log) - BLACK
        # What becomes brighter than it was rolls off toward white, instead of clipping.
        knee = np.clip(old, SHOULDER, 0.999)
        new = np.minimum(new, knee) + (1 - knee) * np.tanh(np.maximum(new - knee, 0) / (1 - knee))
        return rgb + matte * (new.clip(0) - old)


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


def _to_bytes(values: Floats) -> Pixels:
    return (values * 255 + 0.5).clip(0, 255).astype(np.uint8)
