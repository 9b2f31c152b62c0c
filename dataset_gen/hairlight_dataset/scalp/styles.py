"""What a hairdresser would be asked for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HairStyle:
    """Loose hair with a parting; sizes are in metres. The defaults are the demo's layered cut with soft waves."""

    strands: int = 32_000
    radius: float = 0.00012  # at the root
    parting: float = 0.02  # from the middle toward the head's left
    length: float = 0.24  # from eye level down to the longest tips
    layers: float = 0.09  # how much higher the top layer ends
    volume: float = 0.007  # how far the roots lift the hair off the scalp
    wave_height: float = 0.014
    wave_length: float = 0.12
    clumping: float = 1.0  # 0 is brushed out, 1 falls in distinct locks
    frizz: float = 0.0005
    flyaways: float = 0.04  # their share of the strands behind the face
