"""A frame on the CPU.

`hairlight bench frame` times the filters, the three generators and the grading on pictures that are all hair, from
host memory to host memory. It takes turns with our reconstruction of the paper's generators: three pix2pix U-Nets
with 64 base channels and 8 levels.
"""

import json
import subprocess

from commands import HAIRLIGHT
from figures import report, run

SUITE = "speed"


def report_frame(
    device: str, times_less: float | None = None, most_ms: float | None = None, most_1080p_ms: float | None = None
) -> None:
    found = json.loads(subprocess.check_output([*HAIRLIGHT, "bench", "frame", "--json", "--device", device]))
    ours, paper = found["frame_ms"], ("The paper's networks in float32", found["paper_ms"])
    report(f"512 x 512, in {found['precision']}", ours, "ms", paper, times_less=times_less, at_most=most_ms)
    report("The same", ours, "ms", ("The paper's networks in bfloat16", found["paper_bf16_ms"]))
    report("1920 x 1080", found["frame_1080p_ms"], "ms", at_most=most_1080p_ms)
    report("PSNR against our own networks in float32", found["psnr_db"], "dB", at_least=38)


if __name__ == "__main__":
    run(lambda: report_frame("cpu", times_less=20))
