"""Answers the requests about growing."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.head.brows import Brows
from hairlight_dataset.head.busts import make_bust
from hairlight_dataset.head.faces import draw_shape
from hairlight_dataset.head.fitting import Fit, fit_head
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.scalp.growing import grow_hair
from hairlight_dataset.scalp.styles import SCALP_STYLES

from ..core.errors import HairlightError
from ..core.growing_messages import Grow, GrowingReply, GrowingRequest, Grown, HeadMade, MakeHead, Surface
from ..engine import Engine
from .root_uvs import root_uvs

STYLE_NAMES = {"beard": tuple(BEARDS), "scalp": tuple(SCALP_STYLES)}


def answer(engine: Engine, request: GrowingRequest) -> GrowingReply:
    return _grow(request) if isinstance(request, Grow) else _make_head(request)


def _make_head(request: MakeHead) -> HeadMade:
    drawn = draw_identity(request.seed, 0)
    age, skin_tone = request.age or drawn.age, request.skin_tone or drawn.skin_tone
    shape = replace(draw_shape(np.random.default_rng(drawn.seed), age, skin_tone), masculinity=request.masculinity)
    brows = drawn.brows if request.masculinity > 0.5 else Brows()
    person = replace(drawn, age=age, skin_tone=skin_tone, shape=shape, brows=brows, scalp_style=None)
    return HeadMade(make_bust(make_head(shape), person))


def _grow(request: Grow) -> Grown:
    if request.style not in STYLE_NAMES.get(request.kind, ()):
        raise HairlightError(f"The backend has no {request.kind} style named {request.style!r}.")
    fit, factors = _fit(request.surface), (request.length, request.density, request.curl)
    if request.kind == "beard":
        strands = grow_beard(fit.head, BEARDS[request.style].varied(*factors), request.seed)
    else:
        strands = grow_hair(fit.head, SCALP_STYLES[request.style].varied(*factors), request.seed)
    if not len(strands):
        raise HairlightError("No hair grows at this density.")
    roots = strands.points[strands.starts] @ fit.to_mesh[:3, :3].T + fit.to_mesh[:3, 3]
    return Grown(strands, fit.to_mesh.astype(np.float32), root_uvs(request.surface, roots))


@lru_cache(maxsize=2)
def _fit(surface: Surface) -> Fit:
    return fit_head(surface.vertices, surface.triangles)
