"""What both engines do: keep the plate and the beard while samples share them, and label the result."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hairlight.core.strands import Strands
from hairlight.stills.opening import quiet

from ..beard.pigment import HairColor
from ..samples import Beard, Rendered, Sample, Sitting
from .building import grow
from .labels import BeardLayer, Labels, png, to_bytes
from .passes import pick_gpu
from .plate import Plate, render_plate


@dataclass(eq=False)
class Seated:
    sitting: Sitting
    plate: Plate
    clean: NDArray[np.uint8]
    clean_file: bytes
    beard: Beard | None = None  # the one that the engine is dressed with
    strands: int = 0
    labels: Labels | None = None


class Engine(ABC):
    """Fastest when a sitting's samples come together, and a beard's colors. Their order changes no result."""

    renders_again: bool  # whether Cycles is to keep a sitting's geometry

    def __init__(self, device: str) -> None:
        with quiet():
            self._on_gpu = pick_gpu(device)
        self._seated: Seated | None = None

    @abstractmethod
    def dress(self, plate: Plate, strands: Strands) -> None:
        """Does all that the beard's colors share."""

    @abstractmethod
    def paint(self, plate: Plate, clean: NDArray[np.uint8], color: HairColor) -> tuple[NDArray[np.uint8], BeardLayer]:
        """The sRGB picture of the beard last dressed, and where that beard is in it."""

    def render(self, sample: Sample) -> Rendered:
        # A sample that fails may leave the scene half changed, so the next starts afresh.
        seated, self._seated = self._seated, None
        with quiet():
            if seated is None or seated.sitting != sample.sitting:
                plate = render_plate(sample.sitting, self._on_gpu, self.renders_again)
                seated = Seated(sample.sitting, plate, clean := to_bytes(plate.color), png(clean))
            files = self._bearded(seated, sample.beard, sample.color) if sample.beard else _shaven(seated)
        self._seated = seated
        facts = seated.plate.facts | {"beard_strands": seated.strands if sample.beard else 0}
        return Rendered(files | {"clean": seated.clean_file}, facts)

    def _bearded(self, seated: Seated, beard: Beard, color: HairColor) -> dict[str, bytes]:
        if seated.beard != beard:
            strands = grow(seated.plate.head, beard)
            self.dress(seated.plate, strands)
            seated.beard, seated.strands, seated.labels = beard, len(strands), None
        picture, layer = self.paint(seated.plate, seated.clean, color)
        seated.labels = seated.labels or Labels(seated.plate, layer)
        return seated.labels.files(picture) | {"images": png(picture)}


def _shaven(seated: Seated) -> dict[str, bytes]:
    labels = Labels(seated.plate, BeardLayer.empty(seated.plate.view.width))
    return labels.files(seated.clean) | {"images": seated.clean_file}
