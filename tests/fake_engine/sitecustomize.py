"""With this folder on PYTHONPATH, a dataset's workers draw squares at once, and fail as FAKE_FAULTS says.

That variable is JSON, from a style's name, or `*` for all, to one of the faults in `Engine.render`.
"""

import json
import os
import sys
import time
import zlib
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

from hairlight_dataset import engines


class Engine:
    def __init__(self, name, device):
        self.faults = json.loads(os.environ.get("FAKE_FAULTS", "{}"))

    def render(self, sample):
        import numpy as np
        from PIL import Image

        from hairlight_dataset.samples import FOLDERS, Rendered

        print("Blender prints a lot")
        match self.faults.get(sample.beard and sample.beard.style, self.faults.get("*")):
            case "raise":
                raise RuntimeError("tangled\nbeyond help")
            case "crash":
                os.abort()
            case "hang":
                time.sleep(3600)
            case {"once": marker} if not Path(marker).exists():
                Path(marker).touch()
                os.abort()

        # The pictures depend on the content of the user's files, and not on where they lie.
        sitting, size = sample.sitting, sample.sitting.size
        read = [Path(path).read_bytes() for path in (sitting.staging.hdri, sitting.head_file) if path]
        drawn = sitting.identity, sitting.staging.seed, sitting.yaw, sample.beard, sample.beard and sample.color, read
        pixels = np.random.default_rng(zlib.crc32(repr(drawn).encode())).integers(0, 256, (size, size), np.uint8)
        classes = np.ones((size, size), np.uint8)
        classes[8:20, 4:14] = 14 if sample.beard else 1
        files = {}
        for kind in FOLDERS:
            Image.fromarray(classes if kind == "classes" else pixels).save(buffer := BytesIO(), "PNG")
            files[kind] = buffer.getvalue()
        return Rendered(files, {"landmarks": [[n - 1.0, 5.0] for n in range(68)], "landmarks_visible": [True] * 68})


engines.open_engine = Engine
sys.modules["hairlight_dataset.scene.own_head"] = SimpleNamespace(add_own_head=Path.stat)
