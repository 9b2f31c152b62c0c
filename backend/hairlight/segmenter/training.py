"""How the segmenter is trained."""

import math
from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_weights

from ..core.frame import Pixels
from ..training.augmenting import cut_view, dye, vary_camera
from ..training.examples import Example, Wants, draw
from ..training.muon import RelativeMuon
from ..training.pretrained import pretrained
from ..training.recipe import Recipe, Update, training_dtype
from ..weights import load_weights
from .looking import SIDE, network_size
from .mobile_unet import CLASSES, STAGES, Conv, MobileUnet, class_logits

IMAGENET = "timm/mobilenetv2_100.ra_in1k"
FIXED_LAYERS = 11  # they find only edges and colors, and would take half of the time
TINTS = np.array([[0, 255, 120], [255, 60, 200]])  # of the classes, on a sheet


class SegmenterRecipe(Recipe):
    name, wants, batch_size = "segmenter", Wants(512, trusts_masks=True), 12

    def __init__(self, examples: Sequence[Example], device: torch.device, afresh: bool) -> None:
        self.sampler, self.device = partial(_sample, examples), device
        self.network = network = MobileUnet()
        _start_from_imagenet(network) if afresh else load_weights(network, self.name)
        network.to(device, memory_format=torch.channels_last).requires_grad_(True)  # type: ignore[call-overload]
        for conv in [module for module in network.modules() if isinstance(module, Conv)][:FIXED_LAYERS]:
            conv.requires_grad_(False)
        encoder, decoder, others = list[Tensor](), list[Tensor](), list[Tensor]()
        for name, conv in network.named_modules():
            if not (isinstance(conv, Conv) and conv.weight.requires_grad):
                continue
            is_pretrained = name.startswith("encoder")
            if conv.groups > 1 and is_pretrained:  # few weights, whose gradients are slow to find on a CPU
                conv.requires_grad_(False)
            elif conv.groups > 1 or conv is network.head:
                others += conv.parameters()
            else:
                (encoder if is_pretrained else decoder).append(conv.weight)
                others.append(conv.get_parameter("bias"))
        filters = [{"params": encoder, "lr": 0.003}, {"params": decoder}]
        self.optimizers = [RelativeMuon(filters, 0.008, training_dtype(device)), torch.optim.Adam(others, 0.001)]

    def step(self, batch: dict[str, Tensor], progress: float, update: Update) -> dict[str, Tensor]:
        rgb, masks = (batch[name].permute(0, 3, 1, 2) / 255 for name in ("rgb", "masks"))
        logits = class_logits(self.network(rgb))
        loss = mask_loss(logits, F.avg_pool2d(masks.contiguous(), 2), batch["labelled"])
        update(loss, *self.optimizers)
        return {"loss": loss.detach()}

    def scores(self, network: nn.Module, examples: Sequence[Example]) -> dict[str, float]:
        overlaps: dict[str, list[float]] = {}
        for example in examples:
            pixels = example.pixels()
            found, true = self._predict(network, pixels) > 0.5, pixels[..., 3:] > 127
            for index, name in enumerate(CLASSES):
                if true[..., index].any():
                    overlap = (found & true)[..., index].sum() / (found | true)[..., index].sum()
                    overlaps.setdefault(f"{name} IoU", []).append(overlap)
        return {name: float(np.mean(values)) for name, values in overlaps.items()}

    def sheet(self, network: nn.Module, examples: Sequence[Example]) -> NDArray[np.uint8]:
        """Photos, under them the masks given, and under those the masks found."""
        columns = []
        for example in examples:
            pixels = example.pixels()
            rgb, masks = pixels[..., :3], (pixels[..., 3:] / 255, self._predict(network, pixels))
            tinted = (rgb * (1 - 0.6 * mask.sum(axis=2, keepdims=True)) + 0.6 * mask @ TINTS for mask in masks)
            column = np.vstack([rgb, *tinted]).clip(0, 255).astype(np.uint8)
            columns.append(cv2.resize(column, (192, 3 * 192), interpolation=cv2.INTER_AREA))
        return np.hstack(columns)

    def _predict(self, network: nn.Module, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        size = pixels.shape[1], pixels.shape[0]
        rgb = torch.from_numpy(cv2.resize(pixels[..., :3], network_size(*size), interpolation=cv2.INTER_AREA))
        found = class_logits(network(rgb.to(self.device).permute(2, 0, 1)[None] / 255)).sigmoid()
        return np.asarray(cv2.resize(found[0].permute(1, 2, 0).cpu().numpy(), size))


def mask_loss(logits: Tensor, masks: Tensor, labelled: Tensor) -> Tensor:
    """Cross-entropy and soft IoU of (N, classes, H, W) logits, for the (N, classes) that are labelled."""
    found = logits.sigmoid()
    both = (found * masks).mean((2, 3))
    either = found.mean((2, 3)) + masks.mean((2, 3)) - both
    entropy = F.binary_cross_entropy_with_logits(logits, masks, reduction="none").mean((2, 3))
    return ((entropy + 1 - (both + 0.01) / (either + 0.01)) * labelled).sum() / len(logits)


def _sample(
    examples: Sequence[Example], random: np.random.Generator, count: int, progress: float
) -> dict[str, NDArray]:
    drawn = draw(examples, random, count)
    side = 256 if progress < 0.75 else 320  # small views are quicker; the last ones are as whole photos will be
    rgb, masks = map(np.stack, zip(*(_view(example, random, side) for example in drawn), strict=True))
    return {"rgb": rgb, "masks": masks, "labelled": np.array([example.labelled for example in drawn])}


def _view(example: Example, random: np.random.Generator, side: int) -> tuple[Pixels, Pixels]:
    pixels = example.pixels()
    zoom = random.uniform(-1.2, -0.5) if random.random() < 0.06 else random.uniform(-0.45, 0.35)
    scale = SIDE / math.sqrt(pixels.shape[0] * pixels.shape[1]) * math.exp(zoom)
    rgb, masks = cut_view(pixels, random, side, scale, *([math.pi] if random.random() < 0.04 else []))
    if random.random() < 0.1:
        rgb = dye(rgb, np.maximum(masks[..., 0], masks[..., 1]), random)
    return vary_camera(rgb, random), masks


@torch.no_grad()
def _start_from_imagenet(network: MobileUnet) -> None:
    source, names = pretrained(IMAGENET), [("conv_stem", "bn1")]
    for stage, (expansion, _, repeats, _) in enumerate(STAGES):
        layers = ("conv_pw", "conv_dw", "conv_pwl") if expansion > 1 else ("conv_dw", "conv_pw")
        for block in (f"blocks.{stage}.{index}" for index in range(repeats)):
            names += [(f"{block}.{layer}", f"{block}.bn{number}") for number, layer in enumerate(layers, 1)]
    convs = [module for module in network.encoder.modules() if isinstance(module, Conv)]
    for conv, (layer, norm) in zip(convs, names, strict=True):
        mean, variance, gain, shift = (source[f"{norm}.{x}"] for x in ("running_mean", "running_var", "weight", "bias"))
        conv.weight, conv.bias = fuse_conv_bn_weights(
            source[f"{layer}.weight"], None, mean, variance, 1e-5, gain, shift
        )
    for first in (network.context[0], *network.skip, network.finest):  # the encoder's features are far larger than 1
        first.get_parameter("weight").mul_(0.4)
    network.head.get_parameter("bias").copy_(torch.tensor([-1.0, -6.0]).repeat_interleave(4))  # beards are rare
