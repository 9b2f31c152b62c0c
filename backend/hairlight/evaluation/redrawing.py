"""The renderer as its paper tests it: on photos, which it draws again from their own edges."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..renderer.redrawing import redraw
from .job import Job, counted, is_shown
from .likeness import Likeness
from .patches import RealHair
from .report import Measures, Score, Table, means
from .shading import shading_correlation, strand_change

UNGUIDED, RELIT, RESTRUCTURED = "Guides off", "Another lighting code", "Another structure code"


def evaluate(job: Job, photos: Sequence[RealHair]) -> dict[str, Table]:
    renderer, likeness = job.engine.renderer, Likeness(job.engine.device)
    codes = [renderer.encode(photo.swatch, photo.source.stem).codes for photo in photos]
    measures, checks, sheet = defaultdict[str, list[Measures]](list), defaultdict[str, list[float]](list), []
    for number, hair in enumerate(counted(photos, "Redrawing")):
        own, other = codes[number], codes[number - len(codes) // 2]
        photo, guided, mask = redraw(renderer, hair.swatch, True, own)
        swaps = {RELIT: replace(own, lighting=other.lighting), RESTRUCTURED: replace(own, structure=other.structure)}
        drawn = {name: redraw(renderer, hair.swatch, False, x)[1] for name, x in ({UNGUIDED: own} | swaps).items()}
        both = likeness.over_hair(photo, [guided, drawn[UNGUIDED]], mask)
        for name, measured in zip(("Hairlight", UNGUIDED), both, strict=True):
            measures[name].append(measured)
        for name, value in {
            "Correlation of head-sized shading with the photo's": shading_correlation(photo, drawn[UNGUIDED], mask),
            "The same with another photo's lighting code": shading_correlation(photo, drawn[RELIT], mask),
            "Change of the strands by another photo's structure code": strand_change(
                drawn[UNGUIDED], drawn[RESTRUCTURED], mask
            ),
        }.items():
            checks[name].append(value)
        if is_shown(number, len(photos)):
            sheet.append({"Photo": photo, "Hairlight": guided} | drawn)
    job.write_sheet("renderer-photos", sheet)
    return {
        "Photos from their own edges": {name: means(values) for name, values in measures.items()},
        "Both guides off": {name: {"Mean": Score.mean(values)} for name, values in checks.items()},
    }
