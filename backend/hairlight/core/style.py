"""A Style: the looks and the controls that make up one groom's appearance."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from .errors import HairlightError
from .look import BLACK, LUMA, TONES, Codes, Look, load_look
from .strands import Floats

Dye = tuple[float, float, float, float]  # sRGB, then how strongly it applies; all in 0..1
NO_DYE = (0.0, 0.0, 0.0, 0.0)
LIGHT_MODES = ("camera", "world", "scene")
RANGES: dict[str, tuple[float, float]] = {
    "exposure": (-6, 6),
    "gloss": (0, 3),
    "contrast": (0, 3),
    "surprise": (0, 1),
    "seed": (0, 2**31 - 1),
}
# A .blend stores only a seed, so this list never changes.
SURPRISES = (
    "black",
    "caramel",
    "cherry",
    "chestnut",
    "copper",
    "espresso",
    "golden",
    "honey",
    "indigo",
    "platinum",
    "rose",
    "silver",
)


@dataclass(frozen=True)
class Slot:
    look: Look
    second: Look | None = None
    blend: float = 0.0


@dataclass(frozen=True)
class Style:
    color: Slot
    lighting: Slot
    structure: Slot
    swatch: Dye = NO_DYE  # the mean color
    root: Dye = NO_DYE
    tip: Dye = NO_DYE
    exposure: float = 0.0  # stops
    gloss: float = 1.0
    contrast: float = 1.0
    surprise: float = 0.0  # how far to go toward the random look that `seed` draws
    seed: int = 0
    light: str = "camera"  # the photo's light, fixed to the camera or to the world; or the scene's lamps
    turn: float = 0.0  # degrees that the photo's light moves to the right
    tilt: float = 0.0  # and upward

    def __post_init__(self) -> None:
        if self.light not in LIGHT_MODES:
            raise HairlightError(f"The light {self.light!r} is not one of {', '.join(LIGHT_MODES)}.")
        shares = [slot.blend for slot in self.slots] + [*self.swatch, *self.root, *self.tip]
        checks = [(name, getattr(self, name), *limits) for name, limits in RANGES.items()]
        checks += [(name, getattr(self, name), -1e6, 1e6) for name in ("turn", "tilt")]
        for name, value, low, high in checks + [("blend or color", share, 0, 1) for share in shares]:
            if not low <= value <= high:
                raise HairlightError(f"The {name} {value:g} is not between {low:g} and {high:g}.")

    @classmethod
    def of(cls, look: Look) -> "Style":
        return cls(Slot(look), Slot(look), Slot(look))

    @property
    def slots(self) -> tuple[Slot, Slot, Slot]:
        return self.color, self.lighting, self.structure

    def codes(self, codes_of: Callable[[Look], Codes] = lambda look: look.codes) -> Codes:
        """All of it that the renderer applies, as one look. Dyes and gloss also act where the strands are drawn."""

        def blended(slot: Slot) -> Codes:
            codes = _mix(codes_of(slot.look), codes_of(slot.second), slot.blend) if slot.second else codes_of(slot.look)
            return _mix(codes, _draw(self.seed), self.surprise) if self.surprise else codes

        color, lighting, structure = map(blended, self.slots)
        # The lighting says how dark each tone is, and the color how it is tinted and what they average to.
        squeeze = _room(tone_grays(lighting.tones), color)
        grays = tone_grays(lighting.tones) * squeeze * self.contrast
        grays[2 * TONES // 3 :] += (grays[2 * TONES // 3 :] - grays[2 * TONES // 3 - 1]) * 0.4 * (self.gloss - 1)
        hues = color.tones - tone_grays(color.tones)[:, None]
        mean = np.exp(color.tones).mean(axis=0) - BLACK
        mean += (self.swatch[:3] - mean) * self.swatch[3]
        # A swatch has no tones of its own; like all hair, it pales toward the highlights.
        own = np.log(mean.clip(0) + BLACK)
        paling = np.outer(grays.clip(0), (own.mean() - own) * 0.7)
        tones = grays[:, None] + (hues - hues.mean(axis=0)) * (1 - self.swatch[3]) + paling * self.swatch[3]
        tones += np.log((mean.clip(0) * 2 ** (self.exposure / 2.2) + BLACK) / np.exp(tones).mean(axis=0))
        return replace(
            lighting,
            structure=structure.structure,
            color=color.color * np.float32(1 - self.swatch[3]),
            tint=tones.mean(axis=0).astype(np.float32),
            tones=tones.astype(np.float32),
            squeeze=squeeze,
        )


def tone_grays(tones: Floats) -> Floats:
    """Each tone's log luma, less their mean."""
    grays = np.log(np.maximum(np.exp(tones) - BLACK, 0) @ np.array(LUMA, np.float32) + BLACK)
    return grays - grays.mean()


def _room(grays: Floats, color: Codes) -> float:
    """The share of the grays' range that hair of this color can take without passing black or white."""
    own = tone_grays(color.tones)
    darkest = min(own[0], np.log(1.3 * BLACK) - color.tint.mean())
    lightest = max(own[-1], np.log(0.9) - color.tint.max())
    return float(np.clip(min(darkest / min(grays[0], -1e-6), lightest / max(grays[-1], 1e-6)), 0.01, 1))


def _mix(a: Codes, b: Codes, share: float) -> Codes:
    pairs = ((getattr(a, field.name), getattr(b, field.name)) for field in fields(a))
    return Codes(*(x + (y - x) * np.float32(share) for x, y in pairs))


@lru_cache(16)
def _draw(seed: int) -> Codes:
    """Codes from the prior, with tones between those of two built-in looks, so the color is one of hair."""
    random = np.random.RandomState(seed)  # the one generator whose stream numpy never changes
    a, b = (load_look(name).codes for name in random.choice(SURPRISES, 2, replace=False))
    azimuth, elevation = random.uniform((-1.2, 0.1), (1.2, 1))
    toward = np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)
    drawn = {name: random.normal(0, 0.7, a.color.shape) for name in ("structure", "lighting", "color")}
    drawn["light"] = np.r_[toward, random.uniform(0.2, 0.7, 2)]
    drawn["layout"] = np.outer(np.linspace(-1, 1, 5) * random.normal(0, 0.25), np.ones(5))
    values: dict[str, Any] = {name: value.astype(np.float32) for name, value in drawn.items()}
    return replace(_mix(a, b, random.uniform()), **values)
