"""Writes figaro, held-out/figaro and scenery, which has no people, into DATA. Usage: gather.py PHOTOS DATA"""

import sys
from importlib.metadata import files
from pathlib import Path

import numpy as np
import OpenEXR
from sources import sources, write_example


def main(photos: Path, data: Path) -> None:
    for source in sources(photos, "figaro", 12):
        photo, folder = source.photo(), data / "held-out" if source.is_held_out else data
        write_example(folder / "figaro", source.path.stem, photo.rgb, 2, hair=source.mask("masks", photo))
    for file in files("bpy") or ():
        if file.match("studiolights/world/*.exr"):
            linear = np.asarray(OpenEXR.File(str(file.locate())).channels()["RGB"].pixels, np.float32)
            rgb = (255 * (0.2 * linear / np.median(linear)).clip(0, 1) ** (1 / 2.2)).astype(np.uint8)
            for index, part in enumerate(np.array_split(rgb[80:-60], 3, axis=1)):
                nothing = np.zeros(part.shape[:2], np.uint8)
                write_example(data / "scenery", f"{file.stem}_{index}", part, 4, hair=nothing, beard=nothing)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
