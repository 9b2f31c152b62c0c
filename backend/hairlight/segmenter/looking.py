"""Runs the network on a photo: on all of it, and again on each head that was too small to see well."""

import math

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from ..core.frame import Pixels
from ..core.strands import Floats
from ..device import fast_dtype
from ..photos import Photo
from ..weights import load_weights
from .fusing import fuse
from .mobile_unet import MobileUnet, class_logits

SIDE = 352  # the network sees a photo as about this many pixels squared
THOROUGH_VIEWS = ((416, False), (384, True), (352, False), (288, True))  # sides, and whether mirrored
MAP_SIDE = 1024  # the longest side of a photo's probabilities
SURROUNDINGS = 2.4  # the side of a closer view, in lengths of the hair in it
SMALL = 0.35  # a closer view pays if it has less than this share of the photo's area
TINY = 0.01  # with less hair than this share, a wide shot is searched at twice the size
SPILL = 0.05  # the share of a closer view's rim
FAINTEST = 0.0025  # a probability that leaves no trace in a matte
MOST_HEADS = 12
CUT_OUT_GRAY = 192

Rectangle = tuple[int, int, int, int]  # left, top, right and bottom


def network_size(width: float, height: float, side: float = SIDE) -> tuple[int, int]:
    scale = side / math.sqrt(width * height)
    columns, rows = (32 * min(max(round(length * scale / 32), 2), 48) for length in (width, height))
    return columns, rows


def surrounding(bounds: ArrayLike, margin: float, size: tuple[int, int]) -> Rectangle:
    """A rectangle with a margin, within a photo."""
    grown = np.reshape(bounds, (2, 2)) + np.array([[-margin], [margin]])
    left, top, right, bottom = grown.clip(0, size).astype(int).ravel().tolist()
    return left, top, right, bottom


def resized(pixels: NDArray, size: tuple[int, ...]) -> NDArray:
    """Halving, which OpenCV does far faster than any other reduction, keeps it from aliasing."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(pixels, size)


def opaque(photo: Photo) -> Pixels:
    """Dark hair on a cut-out's black would be lost."""
    if photo.alpha is None:
        return photo.rgb
    alpha = cv2.merge([photo.alpha] * 3)
    behind = cv2.convertScaleAbs(~alpha, alpha=CUT_OUT_GRAY / 255)
    return np.asarray(cv2.add(cv2.multiply(photo.rgb, alpha, scale=1 / 255), behind))


class Eye:
    def __init__(self, device: torch.device) -> None:
        self.network, self.device = MobileUnet(), device
        load_weights(self.network, "segmenter")
        fuse(self.network, device)
        # Once glibc has freed a block this large, it keeps smaller ones instead of faulting them in for each photo.
        np.empty(30_000_000, np.uint8)

    def survey(self, rgb: Pixels, thorough: bool) -> Floats:
        """The probabilities of hair and beard, (h, w, 2), at a size that depends only on the photo's."""
        height, width = rgb.shape[:2]
        scale = min(MAP_SIDE / max(width, height), 1)
        found = self.look(rgb, thorough)
        if found.mean() * 2 < TINY and width * height > (1.5 * SIDE) ** 2:
            finer = _without_ghosts(self.glance(rgb, 2 * SIDE))
            found = np.maximum(finer, resized(found, (finer.shape[1], finer.shape[0])))
        whole = resized(found, (max(round(width * scale), 1), max(round(height * scale), 1)))
        for left, top, right, bottom in _small_heads(found, width, height):
            part = whole[round(top * scale) : round(bottom * scale), round(left * scale) : round(right * scale)]
            if part.size:
                closer = resized(self.look(rgb[top:bottom, left:right], thorough), (part.shape[1], part.shape[0]))
                across = _fade(part.shape[1], left > 0, right < width)
                weight = _fade(len(part), top > 0, bottom < height)[:, None] * across
                # New hair that runs out of the view is a scarf or a coat that was seen from too close.
                if ((closer - part)[weight < 0.5].sum(axis=1) > 0.5).sum() > SPILL * (weight < 0.5).sum():
                    closer = np.minimum(closer, part)
                part += (closer - part) * weight[..., None]
        return whole

    def look(self, rgb: Pixels, thorough: bool) -> Floats:
        if not thorough:
            return _without_ghosts(self.glance(rgb, SIDE))
        views = [self.glance(rgb, side, is_mirrored) for side, is_mirrored in THOROUGH_VIEWS]
        return _without_ghosts(np.mean([resized(view, views[0].shape[1::-1]) for view in views], axis=0))

    @torch.inference_mode()
    def glance(self, rgb: Pixels, side: float, is_mirrored: bool = False) -> Floats:
        small = resized(rgb, network_size(rgb.shape[1], rgb.shape[0], side))
        pixels = torch.from_numpy(cv2.flip(small, 1) if is_mirrored else small).to(self.device)
        odds = self.network(pixels.permute(2, 0, 1)[None].to(fast_dtype(self.device)) / 255)
        found = class_logits(odds)[0].sigmoid().permute(1, 2, 0).contiguous().cpu().numpy()
        return np.asarray(cv2.flip(found, 1)) if is_mirrored else found


def _without_ghosts(found: Floats) -> Floats:
    """Clears the pieces that are nowhere likely, so that a bald head's matte is empty and not just faint."""
    for layer in np.moveaxis(found, 2, 0):
        count, pieces = cv2.connectedComponents((layer > FAINTEST).astype(np.uint8))
        layer *= (np.bincount(pieces[layer > 0.5], minlength=count) > 0)[pieces]
    return found


def _small_heads(found: Floats, width: int, height: int) -> list[Rectangle]:
    """Views of the photo, one for each head that needs a closer look; the closest last."""
    hair = (found[..., 0] + found[..., 1] > 0.4).astype(np.uint8)
    _, _, pieces, _ = cv2.connectedComponentsWithStats(hair)
    to_photo = np.array([width / hair.shape[1], height / hair.shape[0]])
    views: list[Floats] = []
    for piece in sorted(pieces[1:], key=lambda piece: -piece[cv2.CC_STAT_AREA])[: 4 * MOST_HEADS]:
        size = piece[2:4] * to_photo
        centre = piece[:2] * to_photo + size / 2
        if not any((view[0] <= centre).all() and (centre <= view[1]).all() for view in views):
            reach = max(SURROUNDINGS * size.max(), 0.06 * math.sqrt(width * height), 48) / 2
            views.append(np.array([centre - reach, centre + reach]))
    small = [view for view in views[:MOST_HEADS] if np.ptp(view, axis=0).prod() < SMALL * width * height]
    return [tuple(view.clip(0, (width, height)).astype(int).ravel().tolist()) for view in small]


def _fade(length: int, at_start: bool, at_end: bool) -> Floats:
    """1, but for the ends that lie inside the photo, where a closer view lacks what is around it."""
    rise = np.clip((np.arange(length, dtype=np.float32) + 0.5) / length * 8 - 0.2, 0, 1)
    return np.minimum(np.maximum(rise, not at_start), np.maximum(rise[::-1], not at_end))
