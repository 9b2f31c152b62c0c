"""What a hairdresser would be asked for."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

STYLES_FILE = Path(__file__).with_name("styles.toml")


@dataclass(frozen=True)
class HairStyle:
    """Sizes are in metres. The defaults are the demo's layered cut with soft waves."""

    title: str = ""
    description: str = ""
    form: Literal["loose", "cropped", "ringlets", "locs", "box-braids", "plaits"] = "loose"
    strands: int = 32_000
    radius: float = 0.00012  # at the root
    parting: float = 0.02  # from the middle toward the head's left
    length: float = 0.24  # from eye level down to the longest tips; of cropped hair, its length on top
    layers: float = 0.09  # how much higher the top layer ends
    volume: float = 0.007  # how far the roots lift the hair off the scalp
    wave_height: float = 0.014  # half the width of a wave or a coil
    wave_length: float = 0.12  # from one wave or turn to the next
    clumping: float = 1.0  # 0 is brushed out, 1 falls in distinct locks
    frizz: float = 0.0005
    flyaways: float = 0.04  # their share of the strands behind the face
    recession: float = 0.0  # 0.5 bares the temples, 1 leaves only the sides and the back

    # Ringlets, locs and braids
    bundles: int = 0  # how many there are
    thickness: float = 0.0  # half the width of one

    # Cropped hair
    sides: float = 0.4  # its length at the sides and the back, as a share of that on top
    upright: float = 0.3  # 0 lies on the scalp, 1 stands straight out
    parted: float = 0.0  # 0 follows the crown's whorl, 1 is combed away from the parting
    swept_back: float = 0.0  # 1 is combed from the forehead to the nape

    def varied(self, length: float = 1, density: float = 1, curl: float = 1) -> "HairStyle":
        """The same style with its length, its number of strands and the size of its curls multiplied."""
        # Hair that is all but straight has no curl to multiply, so over 1 it is given some.
        added = max(curl - 1, 0) * max(0.08 * self.wave_length - self.wave_height, 0)
        return replace(
            self,
            length=self.length * length,
            layers=self.layers * min(length, 1),
            strands=round(self.strands * density),
            wave_height=self.wave_height * curl + added,
        )


SCALP_STYLES = {name: HairStyle(**row) for name, row in tomllib.loads(STYLES_FILE.read_text("utf-8")).items()}
