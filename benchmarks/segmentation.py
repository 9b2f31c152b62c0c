"""Segmenting.

From the pixels of a 512 x 512 portrait to its mattes. `segment` takes four views of a photo, or one with `--fast`. The
baseline is the classic U-Net alone, with 31 million parameters. [Models](models.md) has the segmenter's scores.
"""

from functools import partial

import inputs
import torch
from classic_unet import ClassicUnet
from figures import milliseconds, report, run

from hairlight.device import fast_dtype
from hairlight.photos import open_photo
from hairlight.segmenter.pipeline import Segmenter

SUITE = "speed"
CPU = torch.device("cpu")


@torch.inference_mode()
def main() -> None:
    mattes = partial(Segmenter(CPU).mattes, open_photo(inputs.photo(512, 512)))
    one_view = milliseconds(mattes, 15)
    for dtype in dict.fromkeys((torch.float32, fast_dtype(CPU))):
        unet, x = ClassicUnet().to(dtype), torch.rand(1, 512, 512, 3, dtype=dtype).permute(0, 3, 1, 2)
        name = f"A classic U-Net in {str(dtype).removeprefix('torch.')}"
        report("One view", one_view, "ms", (name, milliseconds(partial(unet, x), 3)))
    report("Four views", milliseconds(partial(mattes, thorough=True)), "ms")


if __name__ == "__main__":
    run(main)
