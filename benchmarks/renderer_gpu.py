"""A frame on a GPU.

The same as on the CPU, from host memory to host memory. The targets are for an H100.
"""

import torch
from figures import NotRun, note, run
from renderer import report_frame

SUITE = "speed"


def main() -> None:
    if not torch.cuda.is_available():
        raise NotRun("it needs an NVIDIA GPU.")
    note("hardware", torch.cuda.get_device_name())
    report_frame("cuda", most_ms=2, most_1080p_ms=8)


if __name__ == "__main__":
    run(main)
