"""Whether color and lighting can be swapped without changing each other.

Usage: python benchmarks/independence.py PHOTOS GROOM, where PHOTOS is a folder; a dozen of its photos are used.
"""

import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
from lab import to_lab
from rig import draw, orbit

from hairlight import api
from hairlight.core.style import Slot, Style

COUNT = 12


def main(photos: Path, groom: Path) -> None:
    paths = sorted(photos.iterdir())
    looks = [api.look_from_photo(paths[index]) for index in np.linspace(0, len(paths) - 1, COUNT).astype(int)]
    hair = {}  # Lab, by the indices of the color and the lighting source
    for lighting, look in enumerate(looks):
        frame = draw(groom, Style.of(look), lambda drawn: [orbit(drawn, 35, 384)])[0][1]
        for color, other in enumerate(looks):
            style = replace(Style.of(look), color=Slot(other), structure=Slot(looks[0]))
            pixels = api.engine().render([(frame, style)])[1]
            hair[color, lighting] = to_lab(pixels[pixels[..., 3] > 127][:, :3])
    pairs = list(permutations(range(COUNT), 2))
    shifts = [np.linalg.norm(hair[a, a].mean(axis=0) - hair[a, b].mean(axis=0)) for a, b in pairs]
    correlations = [np.corrcoef(hair[a, a][:, 0], hair[b, a][:, 0])[0, 1] for a, b in pairs]
    print(f"Another lighting moves the mean color by {np.mean(shifts):.2f} dE76, at worst {np.max(shifts):.2f}")
    print(f"Another color leaves L* correlated at {np.mean(correlations):.3f}, at worst {np.min(correlations):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
