"""Photos as cameras and editors save them, opened as upright sRGB pixels."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from .core.errors import HairlightError

MAX_PIXELS = 250_000_000
TOO_LARGE = f"it is larger than the limit of {MAX_PIXELS // 1_000_000} megapixels"
# Not all that Pillow knows: for EPS it would run Ghostscript on the file.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "JPEG2000", "PSD", "PPM", "TGA")
# A photo may come out this much under the wanted size: half of a 12-megapixel one, quick to make, is short of 2048.
DRAFT_SLACK = 0.95
PROFILE_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}
SRGB = ImageCms.createProfile("sRGB")

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


@dataclass(frozen=True, eq=False)
class Photo:
    rgb: NDArray[np.uint8]  # (H, W, 3) sRGB, not premultiplied; black where alpha is 0
    alpha: NDArray[np.uint8] | None  # (H, W); None if the photo is opaque
    name: str


def open_photo(source: Path | bytes, name: str | None = None, longest: int | None = None) -> Photo:
    """The photo in a file or in its bytes, reduced if a side is over `longest`. `name` replaces the file's name."""
    label = name or ("the photo" if isinstance(source, bytes) else str(source))
    try:
        with BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file, warnings.catch_warnings():
            # Pillow warns of odd metadata and of sizes that are refused here anyway.
            warnings.filterwarnings("ignore", module=r"PIL\.")
            image = _decode(file, longest)
    # Each decoder has exceptions of its own for a damaged file.
    except Exception as error:
        raise HairlightError(f"Cannot read {label}: {_cause(error)}.") from error
    alpha = np.array(image.getchannel("A")) if image.mode in ("LA", "RGBA") else None
    rgb = np.array(_to_srgb(image))
    if alpha is not None:
        rgb[alpha == 0] = 0
    return Photo(rgb, None if alpha is None or alpha.min() == 255 else alpha, name or Path(label).name)


def _cause(error: Exception) -> str:
    match error:
        case HairlightError():
            return str(error)
        case Image.DecompressionBombError():
            return TOO_LARGE
        case MemoryError():
            return "there is not enough memory"
        case UnidentifiedImageError():
            return "it is damaged, or is not a JPEG, PNG, TIFF, WebP, AVIF or HEIC image"
        case OSError(filename=str(), strerror=str(reason)):
            return reason.lower()
    return "it is cut short or damaged"


def _decode(file: BinaryIO, longest: int | None) -> Image.Image:
    """Upright and reduced, in 8-bit L, LA, RGB, RGBA or CMYK."""
    if not file.read(1):
        raise HairlightError("it is empty")
    image: Image.Image = Image.open(file, formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise HairlightError(TOO_LARGE)
    # Raw files are TIFFs, of which Pillow would silently give the thumbnail.
    if image.format == "TIFF" and image.getexif().get(ExifTags.Base.NewSubfileType) == 1:
        raise HairlightError("it is a camera raw file, so export it as JPEG or TIFF first")
    scale = min(longest / max(image.size), 1) if longest else 1
    width, height = (max(round(side * scale), 1) for side in image.size)
    drafted = scale < 1 and image.draft(None, (int(width * DRAFT_SLACK) or 1, int(height * DRAFT_SLACK) or 1))
    image.load()
    image = _to_plain_mode(image)
    if (
        longest
        and not drafted
        and max(image.size) / (factor := math.ceil(max(image.size) / longest)) >= DRAFT_SLACK * longest
    ):
        image = image.reduce(factor)
    if longest and max(image.size) > longest:
        # With alpha, Pillow resizes premultiplied colors, so hidden ones do not bleed.
        image = image.resize((width, height), box=drafted[1] if drafted else None, reducing_gap=2)
    # Damaged EXIF is no reason to refuse good pixels.
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _to_plain_mode(image: Image.Image) -> Image.Image:
    if image.mode[0] in "IF":
        # Pillow's convert clips deep gray at 255 instead of scaling it.
        deep = np.asarray(image)
        levels = np.nan_to_num(deep * np.float32(255 if image.mode == "F" else 255 / 65535), copy=False)
        gray = Image.fromarray(levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8))
        gray.info = image.info
        if "transparency" in gray.info:
            gray.putalpha(Image.fromarray(deep != gray.info.pop("transparency")))
        return gray
    if image.mode in ("L", "LA", "RGB", "RGBA", "CMYK") and "transparency" not in image.info:
        return image
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _to_srgb(image: Image.Image) -> Image.Image:
    # As in browsers, a profile that is damaged or meant for other channels is ignored.
    with suppress(OSError, KeyError, TypeError, ValueError, ImageCms.PyCMSError):
        profile = ImageCms.ImageCmsProfile(BytesIO(image.info["icc_profile"]))
        mode = PROFILE_MODES[profile.profile.xcolor_space]
        if (mode == "CMYK") == (image.mode == "CMYK") and (mode != "L" or _is_gray(image)):
            return ImageCms.buildTransform(profile, SRGB, mode, "RGB").apply(_in_mode(image, mode))
    return _in_mode(image, "RGB")


def _is_gray(image: Image.Image) -> bool:
    """Pillow opens 16-bit gray with alpha as RGBA, so the mode does not tell."""
    return image.mode in ("L", "LA") or image.getchannel("R") == image.getchannel("G") == image.getchannel("B")


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    """Unlike convert, this copies nothing when the mode is right."""
    return image if image.mode == mode else image.convert(mode)
