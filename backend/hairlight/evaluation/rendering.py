"""The renderer as artists use it: on CG grooms, beside the cheap shading alone and beside Cycles."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from safetensors.numpy import load_file, save

from ..core.color import to_bytes
from ..core.errors import HairlightError
from ..core.files import write_file
from ..core.frame import COVERAGE, SHADING, Pixels
from ..core.look import BLACK
from ..core.strands import Floats
from ..core.style import Style
from ..renderer.pipeline import Renderer
from . import GROWN_GROOMS, SAMPLES, redrawing
from .grooms import GroomFile
from .inception import INCEPTION, Inception
from .job import PAPER, Job, counted
from .likeness import PERCEPTUAL
from .patches import RealHair
from .realism import FEWEST, FLOOR, PATCH_SIDE, compare
from .report import Report, Table
from .scenes import Scene, cast, hair_of, make_scene

OURS = {"Hairlight": True, "Guides off": False}  # and whether each is guided
CHEAP = "Cheap shading"
REDRAWN = 21  # photos


def evaluate(job: Job, grooms: Sequence[GroomFile] = (), grown: int = GROWN_GROOMS, samples: int = SAMPLES) -> Report:
    """On the `grooms` and on so many `grown` ones, with Cycles at so many `samples`."""
    count, renderer = grown + len(grooms), job.engine.renderer
    if count < FEWEST:
        raise HairlightError(f"A spread takes at least {FEWEST} grooms, not {count}.")
    photos = [photo for photo in map(RealHair.of, job.examples()) if photo]
    if len(photos) < count + FEWEST:
        raise HairlightError(
            f"Scoring {count} grooms takes {count + FEWEST} photos whose hair is about 300 pixels across or more, "
            f"and there are {len(photos)}."
        )
    scenes = [
        make_scene(groom, photo, renderer.encode, samples, str(job.engine.device), job.cache)
        for groom, photo in counted(cast(photos, grown, grooms), "Drawing")
    ]
    others = [photo for photo in photos if all(photo is not scene.photo for scene in scenes)]
    redrawn = job.some(photos, REDRAWN)
    tables = {"CG grooms": on_grooms(job, scenes, others), **redrawing.evaluate(job, redrawn)}
    facts = {"weights": renderer.weights, "grooms": count, "Cycles samples": samples, "photos compared": len(others)}
    return Report(tables, facts | {"photos redrawn": len(redrawn), "features": INCEPTION, "perceptual": PERCEPTUAL})


def on_grooms(job: Job, scenes: list[Scene], others: list[RealHair]) -> Table:
    """Their patches against those of `others`. The floor is that of the photos that gave the looks."""
    inception = cache(lambda: Inception(job.engine.device))

    def features(patches: list[Pixels], is_kept: bool = True) -> Floats:
        stack = np.stack(patches)
        if not is_kept:
            return inception()(stack, PATCH_SIDE)
        kept = job.cache / f"features-{PATCH_SIDE}-{hashlib.sha256(stack.tobytes()).hexdigest()[:24]}.safetensors"
        if not kept.exists():
            write_file(kept, save({"features": inception()(stack, PATCH_SIDE)}))
        return np.asarray(load_file(kept)["features"])

    wholes = [_pictures(scene, job.engine.renderer) for scene in counted(scenes, "Rendering")]
    windows = [_windows(scene, whole) for scene, whole in zip(scenes, wholes, strict=True)]
    captions = [(scene.name, scene.photo.window) for scene in scenes]
    job.write_sheet("renderer-windows", [{n: photo} | row for (n, photo), row in zip(captions, windows, strict=True)])
    job.write_sheet("renderer-grooms", [{name: _over(x, np.array(PAPER)) for name, x in r.items()} for r in wholes])
    rows = {
        name: features([x.sampling.cut(row[name]) for x, row in zip(scenes, windows, strict=True)], name not in OURS)
        for name in counted(list(windows[0]), "Comparing")
    }
    rows[FLOOR] = features([scene.photo.patches for scene in scenes])
    return compare(rows, features([photo.patches for photo in others]))


def _pictures(scene: Scene, renderer: Renderer) -> dict[str, Pixels]:
    codes = Style.of(scene.look).codes()
    pictures = {name: renderer.render(scene.frame, codes, guided=guided) for name, guided in OURS.items()}
    return pictures | {CHEAP: _tinted(scene.frame.pixels[..., [SHADING] * 3 + [COVERAGE]], scene)}


def _windows(scene: Scene, wholes: dict[str, Pixels]) -> dict[str, Pixels]:
    """What shows between the strands is as dark as the photo's darkest tone."""
    window, tones = scene.sampling.window.slices, _tones(scene)
    pictures = {name: picture[window] for name, picture in wholes.items()}
    pictures |= {f"Cycles, {kind}": picture for kind, picture in scene.traced.items()}
    return {name: _over(picture, 255 * tones[0]) for name, picture in pictures.items()}


def _tones(scene: Scene) -> Floats:
    return (np.exp(scene.look.codes.tones) - BLACK).clip(0, 1)


def _tinted(picture: Pixels, scene: Scene) -> Pixels:
    """With the mean color of the photo's hair."""
    gain = _tones(scene).mean(axis=0) / picture[hair_of(scene.frame), :3].mean(axis=0)
    return np.dstack([to_bytes(picture[..., :3] * gain), picture[..., 3]])


def _over(picture: Pixels, color: Floats) -> Pixels:
    return to_bytes((color + (picture[..., :3] - color) * (picture[..., 3:] / 255)) / 255)
