"""The painter from strokes alone: a photo's hair is taken out, and painted again from strokes drawn along it."""

from collections import defaultdict

import numpy as np

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..core.strands import Floats
from ..painter.trials import VARIANTS, repaint
from .inception import INCEPTION, Inception
from .job import Job, counted, is_shown
from .likeness import PERCEPTUAL, Likeness, pixel_measures
from .patches import Sampling
from .realism import FEWEST, FLOOR, PATCH_SIDE, compare, paired_fid
from .report import Measures, Report, Score, Table, means

PHOTOS = 100  # as in the paper
LONGEST = 640  # a head of about the size of the paper's
PICTURE_SIDE = 299  # at which Inception sees a whole picture
PAPER = {"L1": Score(0.0275), "PSNR": Score(24.31), "SSIM": Score(0.68), "FID": Score(53.15)}


def evaluate(job: Job) -> Report:
    examples, device = job.some(job.examples(LONGEST), PHOTOS), job.engine.device
    inception, likeness, sheet = Inception(device), Likeness(device), []
    hair, whole = defaultdict[str, list[Measures]](list), defaultdict[str, list[Measures]](list)
    features, patches = defaultdict[str, list[Floats]](list), defaultdict[str, list[Floats]](list)
    sampled = 0
    for number, example in enumerate(counted(examples, "Painting")):
        painted: dict[str, Pixels] = {}
        try:
            for variant in VARIANTS:
                photo, painted[variant], mask = repaint(device, example.pixels(), variant)
        except HairlightError as error:
            job.say(f"{example.source} is skipped: {error}")
            continue
        for variant, measures in zip(painted, likeness.over_hair(photo, [*painted.values()], mask), strict=True):
            hair[variant].append(measures)
            whole[variant].append(pixel_measures(photo, painted[variant], np.ones_like(mask)))
        for name, picture in (painted | {FLOOR: photo}).items():
            features[name].append(inception(picture[None], PICTURE_SIDE))
        if sampling := Sampling.of(mask):
            # Every second photo stands for real hair, so that no patch is compared with its own original.
            for name, picture in ({"": photo} if sampled % 2 else painted | {FLOOR: photo}).items():
                patches[name].append(inception(sampling.cut(picture[sampling.window.slices]), PATCH_SIDE))
            sampled += 1
        if is_shown(number, len(examples)):
            sheet.append({"Photo": photo} | painted)
    if (count := len(features[FLOOR])) < 2 * FEWEST:
        raise HairlightError(f"A spread takes {2 * FEWEST} photos that can be painted, and there are {count}.")
    if sheet:
        job.write_sheet("painter", sheet)
    tables = {"Whole pictures": _wholes(whole, features), "The hair alone": {k: means(x) for k, x in hair.items()}}
    if len(real := patches.pop("", [])) >= FEWEST:
        tables["Patches of hair"] = compare({name: np.stack(x) for name, x in patches.items()}, np.stack(real))
    facts = {"photos": count, "photos with patches": sampled, "features": INCEPTION, "perceptual": PERCEPTUAL}
    return Report(tables, facts)


def _wholes(measures: dict[str, list[Measures]], features: dict[str, list[Floats]]) -> Table:
    real = np.stack(features[FLOOR])
    table = {name: means(x) | {"FID": paired_fid(np.stack(features[name]), real)} for name, x in measures.items()}
    floor = compare({FLOOR: real[::2]}, real[1::2])[FLOOR]["FID"]
    return table | {"Half the photos against the others": {"FID": floor}, "The paper, on its own data": PAPER}
