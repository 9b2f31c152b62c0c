"""What both engines do: keep the plate and the beard while samples share them, and label the result."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hairlight.core.color import to_bytes, to_srgb
from hairlight.core.pigment import HairColor
from hairlight.core.strands import Floats, Strands
from hairlight.png import encode_png
from hairlight.stills.opening import quiet

from ..samples import Beard, Rendered, Sample, Sitting
from .building import grow
from .labels import BeardLayer, Labels
from .passes import pick_gpu
from .plate import Plate, render_plate
from .shadow import beard_shadow, shaded


@dataclass(eq=False)
class Seated:
    sitting: Sitting
    plate: Plate
    clean: NDArray[np.uint8]
    clean_file: bytes
    dressed: "Dressed | None" = None


@dataclass(eq=False)
class Dressed:
    beard: Beard
    strands: int
    shadow: Floats
    labels: Labels | None = None  # known once a color is painted


class Engine(ABC):
    """Fastest when a sitting's samples come together, and a beard's colors. Their order changes no result."""

    renders_again: bool  # whether Cycles is to keep a sitting's geometry

    def __init__(self, device: str) -> None:
        with quiet():
            self._on_gpu = pick_gpu(device)
        self._seated: Seated | None = None

    @abstractmethod
    def dress(self, plate: Plate, strands: Strands, shadow: Floats) -> None:
        """Does all that the beard's colors share."""

    @abstractmethod
    def paint(self, plate: Plate, under: Floats, color: HairColor) -> None:
        """Puts the beard last dressed onto `under`, the linear plate with its shadow."""

    @abstractmethod
    def layer(self, plate: Plate) -> BeardLayer:
        """Where the beard last painted is."""

    def render(self, sample: Sample) -> Rendered:
        # A sample that fails may leave the scene half changed, so the next starts afresh.
        seated, self._seated = self._seated, None
        with quiet():
            if seated is None or seated.sitting != sample.sitting:
                plate = render_plate(sample.sitting, self._on_gpu, self.renders_again)
                seated = Seated(sample.sitting, plate, clean := to_bytes(to_srgb(plate.color)), encode_png(clean))
            files = self._bearded(seated, sample.beard, sample.color) if sample.beard else _shaven(seated)
        self._seated = seated
        facts = seated.plate.facts | {"beard_strands": seated.dressed.strands if sample.beard and seated.dressed else 0}
        return Rendered(files | {"clean": seated.clean_file}, facts)

    def _bearded(self, seated: Seated, beard: Beard, color: HairColor) -> dict[str, bytes]:
        plate, dressed = seated.plate, seated.dressed
        if dressed is None or dressed.beard != beard:
            strands = grow(plate.head, beard)
            seated.dressed = dressed = Dressed(beard, len(strands), beard_shadow(plate, strands))
            self.dress(plate, strands, dressed.shadow)
        self.paint(plate, linear := shaded(plate, dressed.shadow, color), color)
        picture, changed = seated.clean.copy(), linear != plate.color
        picture[changed] = to_bytes(to_srgb(linear[changed]))
        dressed.labels = dressed.labels or Labels(plate, self.layer(plate))
        return dressed.labels.files(picture) | {"images": encode_png(picture)}


def _shaven(seated: Seated) -> dict[str, bytes]:
    labels = Labels(seated.plate, BeardLayer.empty(seated.plate.view.width))
    return labels.files(seated.clean) | {"images": seated.clean_file}
