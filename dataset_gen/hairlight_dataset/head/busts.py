"""A person's skin, eyes, brows and lashes, as the arrays that Blender objects are made from."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairlight.core.bust import Bristles, Bust, Eye, Marks, Skin

from ..geometry import unit
from . import marks
from .brows import grow_brows, grow_lashes
from .complexion import LASH_LINE, base_color, skin_surface
from .heads import Head
from .identity import Identity
from .irises import cornea_normals, eye_colors, eyeball, lid_shadows

AHEAD = (0, -1, 0)


def make_bust(head: Head, person: Identity, gaze_target: ArrayLike = AHEAD) -> Bust:
    return Bust(make_skin(head, person), make_eyes(head, person, gaze_target), make_brows_and_lashes(head, person))


# A figure is built again for each view.
@lru_cache(maxsize=2)
def make_skin(head: Head, person: Identity) -> Skin:
    red, green, blue = base_color(person.skin_tone).tolist()
    surface, chart = _floats(skin_surface(head, person)), _floats(marks.chart_positions(head.standard))
    bare = Marks(marks.grain(person), marks.face_marks(person), marks.TILE, marks.RELIEF) if person.makeup < 1 else None
    return Skin(
        head.vertices, head.quads, head.uvs, surface, chart, (red, green, blue), 0.5 - 0.1 * person.makeup, bare
    )


def make_eyes(head: Head, person: Identity, gaze_target: ArrayLike) -> list[Eye]:
    directions, quads = eyeball()
    bare = 1 - person.makeup
    dullness = bare * (0.2 + 0.05 * person.skin_tone + 0.25 * person.shape.age)
    colors = eye_colors(directions, person.eye_color, dullness, person.seed)
    vertices, normals = (1 + 0.03 * bare) * head.eye_radius * directions, cornea_normals(directions, bulge=bare)
    eyes = []
    for name, side in (("Eye.L", 1), ("Eye.R", -1)):
        matrix = _looking(head.eye_centre * [side, 1, 1], np.asarray(gaze_target))
        shaded = colors * lid_shadows(head, directions @ matrix[:3, :3].T * [side, 1, 1]) ** bare
        eyes.append(
            Eye(
                name,
                _floats(vertices),
                quads.astype(np.int32),
                _floats(normals),
                _floats(shaded),
                matrix,
                1 - 0.4 * bare,
            )
        )
    return eyes


def make_brows_and_lashes(head: Head, person: Identity) -> list[Bristles]:
    # Brows turn gray later than the hair. They stay darker than the skin, or they would vanish against it.
    color = np.array([0.022, 0.016, 0.012]) + 0.4 * person.hair_color.albedo + 0.17 * person.hair_color.gray**5
    red, green, blue = (color * min(0.35 * base_color(person.skin_tone).mean() / color.mean(), 1)).tolist()
    return [
        Bristles("Brows", grow_brows(head, person.brows, person.seed), (red, green, blue), 0.1),
        Bristles("Lashes", grow_lashes(head, person.seed, person.makeup), LASH_LINE, 0.05),
    ]


def _looking(place: NDArray, target: NDArray) -> NDArray:
    """(4, 4): at a place, with Z toward a target and Y upward."""
    forward = unit(target - place)
    right = unit(np.cross([0, 0, 1], forward))
    return _floats(np.vstack([np.column_stack([right, np.cross(forward, right), forward, place]), [0, 0, 0, 1]]))


def _floats(values: NDArray) -> NDArray:
    return values.astype(np.float32)
