"""Rendering a plan into a folder."""

import errno
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from hairlight.core.errors import HairlightError
from hairlight.core.files import refuse_overwrite, replacing

from .catalog import Catalog, Shard, Sittings
from .estimating import sample_seconds
from .exports import export
from .folder import Folder
from .plan import Plan
from .records import make_record
from .rendering import Results, render_here
from .sources import find_hdris
from .worker_process import Failure, Worker

FIRST_EXPORT = 60  # seconds; the next comes when the run is twice as old, so that there is always something to look at
PRIOR_SECONDS = 10  # of measured work count as much as the estimate, in the time left


@dataclass(frozen=True)
class Progress:
    step: str
    done: int
    failed: int
    samples: int
    seconds_left: int


@dataclass(frozen=True)
class Outcome:
    folder: Path
    samples: int  # of the plan, or of its shard
    rendered: int  # by this run; the others were there, or failed
    failures: dict[int, str]  # the cause, by index
    in_folder: int  # with the other shards'


def generate(
    plan: Plan,
    folder: str | Path,
    *,
    shard: Shard | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    progress: Callable[[Progress], None] = lambda _: None,
) -> Outcome:
    """Renders the samples that `folder` lacks. A sample that fails twice is in the outcome, and does not raise."""
    catalog = Catalog(plan, find_hdris(plan.hdris))
    sittings, target = catalog.sittings(shard), Folder(Path(folder), catalog)
    try:
        with target.claimed(shard):
            target.scan()
            run = _Run(target, sittings, progress)
            try:
                with closing(run.start(scheduler, device)) as results:
                    run.collect(results, exports_meanwhile=not shard)
            except (HairlightError, KeyboardInterrupt) as error:
                with suppress(HairlightError):  # the first error says more
                    for log in getattr(error, "__notes__", ()):
                        target.log_failure(None, str(error), log)
                    run.export()
                raise
            run.export()
    except HairlightError as error:
        if getattr(error.__cause__, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
            raise
        kept = f"its {len(target.finished):,} finished samples are kept"
        raise HairlightError(f"The disk is too full to write {folder}; {kept}, so make room and rerun.") from error
    return Outcome(target.path, run.samples, run.rendered, run.failures, len(target.finished))


def preview(plan: Plan, index: int, path: str | Path) -> None:
    """Saves the scene of one sample as a .blend."""
    catalog, path = Catalog(plan, find_hdris(plan.hdris)), Path(path)
    catalog.sample(index)
    if path.suffix.lower() != ".blend":
        raise HairlightError(f"Cannot write {path}: a preview's name ends in .blend.")
    refuse_overwrite([path], [plan.head])
    with replacing(path) as partial, closing(Worker(catalog, preview=partial.absolute(), index=index)) as worker:
        worker.set_up()


class _Run:
    def __init__(self, folder: Folder, sittings: Sittings, progress: Callable[[Progress], None]) -> None:
        self._folder, self._progress, self._left = folder, progress, folder.unfinished(sittings)
        self._costs = sample_seconds(folder.catalog.plan, self._left)
        self._cost_left, self._cost_done, self._began = sum(self._costs.values()), 0.0, time.monotonic()
        self.samples, self.rendered = sum(map(len, sittings)), 0
        self.failures: dict[int, str] = {}

    def start(self, scheduler: str | None, device: str) -> Results:
        self._tell("Starting")
        catalog, renderer = self._folder.catalog, self._folder.renderer
        if scheduler is None:
            return render_here(catalog, self._left, device, renderer)
        from .cluster import render_on_cluster

        return render_on_cluster(catalog, self._left, device, renderer, scheduler, self._tell)

    def collect(self, results: Results, exports_meanwhile: bool) -> None:
        next_export: float = FIRST_EXPORT
        for index, result in results:
            if isinstance(result, Failure):
                self.failures[index] = result.reason
                self._folder.log_failure(index, result.reason, result.log)
            else:
                self._folder.store(index, result.files, make_record(self._folder.catalog, index, result))
                self.rendered += 1
            self._cost_done += self._costs[index]
            self._cost_left -= self._costs[index]
            self._tell("Rendering")
            if exports_meanwhile and (age := time.monotonic() - self._began) > next_export:
                export(self._folder)
                next_export = 2 * age

    def export(self) -> None:
        self._tell("Listing the samples")
        export(self._folder)

    def _tell(self, step: str) -> None:
        pace = (time.monotonic() - self._began + PRIOR_SECONDS) / (self._cost_done + PRIOR_SECONDS)
        done, left = self.samples - len(self._costs) + self.rendered, self._cost_left * (pace if self._cost_done else 1)
        self._progress(Progress(step, done, len(self.failures), self.samples, round(left)))
