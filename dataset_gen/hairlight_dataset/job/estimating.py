"""What a plan comes to, before any of it is rendered."""

import os
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .catalog import SPLITS, Catalog, Shard, Sittings
from .folder import Folder
from .plan import Plan
from .sources import find_hdris

# Seconds on one core: the part that is the same for any picture, and the part at 512 pixels and quality 16.
SITTING_SECONDS = (1.5, 10.0)
BEARD_SECONDS = {"cycles": (0.4, 0.5), "neural": (0.7, 0.5)}
SAMPLE_SECONDS = {"cycles": (0.1, 3.0), "neural": (0.04, 0.07)}
STARTING_SECONDS = 3.0
# The part that is the same for any picture, and the part at 512 pixels, which grows a little slower than the pixels.
SAMPLE_BYTES = (25_000, 920_000)


@dataclass(frozen=True)
class Estimate:
    samples: int
    done: int  # of them, in the folder already
    sittings: int
    identities: int
    clean_shaven: int
    splits: dict[str, int]
    seconds: int  # for the samples that are not done, on this machine's CPU
    bytes: int  # the same
    free_bytes: int


def estimate(plan: Plan, folder: str | Path | None = None, shard: Shard | None = None) -> Estimate:
    """Writes nothing, and refuses a folder that `generate` would refuse."""
    catalog = Catalog(plan, find_hdris(plan.hdris))
    sittings, target = catalog.sittings(shard), Folder(Path(folder or "."), catalog)
    if folder:
        target.check()
        target.scan()
    left = target.unfinished(sittings)
    indices, to_do = [index for sitting in sittings for index in sitting], sum(map(len, left))
    splits = Counter(catalog.factors(index).split for index in indices)
    existing = next(path for path in (target.path, *target.path.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    return Estimate(
        samples=len(indices),
        done=len(indices) - to_do,
        sittings=len(sittings),
        identities=catalog.identities,
        clean_shaven=sum(index >= plan.bearded for index in indices),
        splits={split: splits[split] for split in SPLITS if splits[split]},
        seconds=round(sum(sample_seconds(plan, left).values()) + STARTING_SECONDS * bool(left)),
        bytes=to_do * sample_bytes(plan),
        free_bytes=shutil.disk_usage(existing).free,
    )


def sample_seconds(plan: Plan, sittings: Sittings) -> dict[int, float]:
    """For each sample, with the sitting or the beard that it is the first to need."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    painted = (plan.size / 512) ** 2 / cores**0.85
    traced = painted * (0.4 + 0.6 * plan.quality / 16)  # the denoiser and the labels cost the same at any quality
    sitting_cost, beard_cost, sample_cost = (
        fixed + scaled * scale
        for (fixed, scaled), scale in (
            (SITTING_SECONDS, traced),
            (BEARD_SECONDS[plan.engine], painted),
            (SAMPLE_SECONDS[plan.engine], traced if plan.engine == "cycles" else painted),
        )
    )
    seconds = {}
    for sitting in sittings:
        last = None
        for index in sitting:
            beard = plan.beard_of(index)
            own = sample_cost + beard_cost * (beard != last) if index < plan.bearded else 0
            seconds[index], last = own + sitting_cost * (last is None), beard
    return seconds


def sample_bytes(plan: Plan) -> int:
    return round(SAMPLE_BYTES[0] + SAMPLE_BYTES[1] * (plan.size / 512) ** 1.8)
