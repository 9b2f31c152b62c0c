"""Other views of a photo: the papers' flips, turns and scalings, and other lights and cameras."""

import math

import cv2
import numpy as np

from ..core.frame import Pixels

MOST_TURN = math.radians(30)


def cut_view(
    pixels: Pixels, random: np.random.Generator, side: int, scale: float, turn: float = MOST_TURN
) -> tuple[Pixels, Pixels]:
    """The RGB and masks of a square of an example, enlarged by `scale`, turned and flipped, mostly around hair."""
    height, width = pixels.shape[:2]
    size, reach = np.array([width, height]), side / scale / 2
    hair = np.argwhere(pixels[::8, ::8, 3] | pixels[::8, ::8, 4] > 127)[:, ::-1] * 8
    is_aimed = len(hair) and random.random() < 0.85
    centre = random.choice(hair) + random.uniform(-0.6, 0.6, 2) * reach if is_aimed else random.random(2) * size
    slack = np.abs(size / 2 - reach) + 0.1 * reach  # the view stays in the photo, or the photo in the view
    centre = centre.clip(size / 2 - slack, size / 2 + slack)
    angle = random.uniform(-turn, turn) * (random.random() < 0.6)
    stretch = math.exp(random.uniform(-0.12, 0.12))
    axes = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    axes *= np.array([stretch * random.choice([-1, 1]), 1 / stretch]) / scale
    to_photo = np.column_stack([axes, centre - axes.sum(axis=1) * (side - 1) / 2])
    # The paper pads with white. A mirror shows several people instead.
    border = cv2.BORDER_REFLECT_101 if random.random() < 0.5 else cv2.BORDER_CONSTANT
    padding = (255.0 if random.random() < 0.5 else random.uniform(0, 255),) * 3
    channels = cv2.split(pixels)
    rgb, masks = cv2.merge(channels[:3]), cv2.merge(channels[3:])
    if scale < 0.8:  # against aliasing
        rgb = cv2.GaussianBlur(rgb, (0, 0), 0.4 * math.sqrt(scale**-2 - 1))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    rgb = cv2.warpAffine(rgb, to_photo, (side, side), None, flags, border, padding)
    return np.asarray(rgb), np.asarray(cv2.warpAffine(masks, to_photo, (side, side), None, flags, border))


def vary_camera(rgb: Pixels, random: np.random.Generator) -> Pixels:
    """With another exposure, white balance and saturation, and at times blurred, noisy or compressed."""
    gains = random.uniform(0.65, 1.25) * random.normal(1, 0.06, 3)
    curve = (np.arange(256)[:, None] / 255) ** math.exp(random.uniform(-0.4, 0.4)) * gains
    haze = max(random.uniform(-0.3, 0.15), 0)
    varied = cv2.LUT(rgb, (255 * (haze + (1 - haze) * curve)).clip(0, 255).astype(np.uint8)[None])
    saturation = random.choice([0, 1, random.uniform(0.4, 1.4)], p=[0.07, 0.43, 0.5])
    varied = cv2.transform(varied, saturation * np.eye(3) + (1 - saturation) / 3)
    if random.random() < 0.25:
        varied = cv2.GaussianBlur(varied, (0, 0), random.uniform(0.5, 1.6))
    if random.random() < 0.15:
        noise = random.standard_normal((*rgb.shape[:2], 1), np.float32) * np.float32(random.uniform(2, 9))
        varied = (varied + noise).clip(0, 255).astype(np.uint8)
    if random.random() < 0.2:
        packed = cv2.imencode(".jpg", varied, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 85))])[1]
        varied = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return np.asarray(varied)


def dye(rgb: Pixels, mask: Pixels, random: np.random.Generator) -> Pixels:
    """Hair of a color that few photos have. The dye fades out slowly, so that it does not draw the answer."""
    powers = np.exp(random.uniform(-0.7, 0.2) + random.normal(0, 0.25, 3) * (random.random() < 0.6))
    curve = (255 * (np.arange(256)[:, None] / 255) ** powers).astype(np.uint8)[None]
    share = cv2.blur(mask, (11, 11)).astype(np.float32) / 255
    return np.asarray(cv2.blendLinear(cv2.LUT(rgb, curve), rgb, share**2, 1 - share**2))
