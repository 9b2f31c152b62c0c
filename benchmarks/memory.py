"""The backend's memory over many frames of up to 1920 x 1080, all of it hair.

Usage: python benchmarks/memory.py [FRAMES]. Every tenth frame is full size; the others change size and look.
"""

import sys
from pathlib import Path

import numpy as np
import psutil
from serving import connected

from hairlight.bench import wall_of_hair
from hairlight.core.look import built_in_looks, load_look
from hairlight.core.protocol import Layer, Render
from hairlight.core.style import Style


def main(frames: int) -> None:
    styles, random = [Style.of(load_look(name)) for name in built_in_looks()], np.random.default_rng(0)
    with connected() as (client, pid):
        sizes = []
        for index in range(frames):
            size = (1920, 1080) if index % 10 == 0 else random.integers((200, 200), (1921, 1081)).tolist()
            client.call(Render([Layer(wall_of_hair(*size), styles[index % len(styles)])]))
            sizes.append(psutil.Process(pid).memory_info().rss / 1e6)
        print("Most MB resident, in each tenth of the run:", [round(part.max()) for part in np.array_split(sizes, 10)])
        if sys.platform == "linux":
            print(*(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("VmHWM")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
