"""A small head on DINOv2, which learns beards from painted ones and hats from heads that show no hair."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Dinov2Model

from hairlight.core.frame import Pixels
from hairlight.segmenter.mobile_unet import class_logits

SIDE, CELLS, LAYERS = 336, 96, (6, 9, 12)
MEAN, SPREAD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


@dataclass
class Lesson:
    features: Tensor
    masks: Tensor  # (2, CELLS, CELLS), of hair and beard
    trust: Tensor  # the weight of each of their cells


class Teacher:
    def __init__(self) -> None:
        torch.manual_seed(0)
        self.backbone = Dinov2Model.from_pretrained("facebook/dinov2-small", dtype=torch.bfloat16)
        layers = nn.Conv2d(384 * len(LAYERS), 48, 1), nn.GELU(), nn.Conv2d(48, 48, 3, padding=1), nn.GELU()
        self.head = nn.Sequential(nn.Dropout2d(0.2), *layers, nn.Conv2d(48, 32, 3, padding=1), nn.PixelShuffle(4))

    @torch.no_grad()
    def lesson(self, rgb: Pixels, masks: list[np.ndarray], trust: list[np.ndarray]) -> Lesson:
        pixels = (torch.from_numpy(cv2.resize(rgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA)) / 255 - MEAN) / SPREAD
        states = self.backbone(pixels.permute(2, 0, 1)[None].bfloat16(), output_hidden_states=True).hidden_states
        features = torch.cat([F.layer_norm(states[layer][0, 1:], (384,)) for layer in LAYERS], 1)
        maps = (F.adaptive_avg_pool2d(torch.from_numpy(np.stack(x).astype(np.float32)), CELLS) for x in (masks, trust))
        return Lesson(features.view(SIDE // 14, SIDE // 14, -1), *maps)

    def learn(self, lessons: list[Lesson], steps: int) -> None:
        optimizer = torch.optim.AdamW(self.head.train().parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, steps, pct_start=0.1)
        for _ in range(steps):
            batch = [lessons[index] for index in torch.randint(len(lessons), (12,))]
            masks, trust = torch.stack([x.masks for x in batch]), torch.stack([x.trust for x in batch])
            optimizer.zero_grad()
            F.binary_cross_entropy_with_logits(self._logits(batch), masks, trust).backward()
            optimizer.step()
            schedule.step()
        self.head.eval()

    @torch.no_grad()
    def answer(self, lesson: Lesson, width: int, height: int) -> np.ndarray:
        """The probabilities of hair and beard, (2, height, width)."""
        return F.interpolate(self._logits([lesson]), (height, width), mode="bilinear")[0].sigmoid().numpy()

    def _logits(self, lessons: list[Lesson]) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            odds = self.head(torch.stack([lesson.features for lesson in lessons]).permute(0, 3, 1, 2))
        return class_logits(odds.contiguous())
