"""Independence of color and lighting.

The demo is rendered with all pairs of twelve photos as its color and its lighting source.
"""

from dataclasses import replace
from itertools import permutations

import inputs
import numpy as np
from figures import report, run
from rig import draw, orbit
from skimage.color import rgb2lab

from hairlight import api
from hairlight.core.style import Slot, Style

SUITE = "slow"
COUNT = 12


def main() -> None:
    paths, groom = sorted((inputs.photos() / "images").iterdir()), inputs.demo()
    looks = [api.look_from_photo(paths[index]) for index in np.linspace(0, len(paths) - 1, COUNT).astype(int)]
    hair = {}  # Lab, by the indices of the color and the lighting source
    for lighting, look in enumerate(looks):
        frame = draw(groom, Style.of(look), lambda drawn: [orbit(drawn, 35, 384)])[0][1]
        for color, other in enumerate(looks):
            style = replace(Style.of(look), color=Slot(other), structure=Slot(looks[0]))
            pixels = api.engine().render([(frame, style)])[1]
            hair[color, lighting] = rgb2lab(pixels[pixels[..., 3] > 127][:, :3])
    pairs = list(permutations(range(COUNT), 2))
    shifts = [np.linalg.norm(hair[a, a].mean(axis=0) - hair[a, b].mean(axis=0)) for a, b in pairs]
    correlations = [np.corrcoef(hair[a, a][:, 0], hair[b, a][:, 0])[0, 1] for a, b in pairs]
    report("Another lighting: the shift of the mean color", np.mean(shifts), "dE76")
    report("The worst pair", np.max(shifts), "dE76")
    report("Another color: the correlation of L* over the hair", np.mean(correlations))
    report("The worst pair", np.min(correlations))


if __name__ == "__main__":
    run(main)
