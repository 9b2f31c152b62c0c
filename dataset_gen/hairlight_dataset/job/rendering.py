"""Samples from a worker process, which is replaced when it fails."""

from collections.abc import Generator, Iterable
from contextlib import closing

from ..samples import Rendered
from .catalog import Catalog
from .worker_process import Failure, Worker

RENEWAL = 200  # sittings, after which a new process starts without whatever Blender has kept
DOUBT = 50  # after so many failures in a row, other samples are tried again to see whether any can be rendered

Results = Generator[tuple[int, Rendered | Failure], None, None]


class _Renderer:
    def __init__(self, catalog: Catalog, device: str, weights: str | None) -> None:
        self._catalog, self._device, self._weights = catalog, device, weights
        self._worker: Worker | None = None
        self._begun: int | None = None

    def attempt(self, index: int, following: int | None = None) -> Rendered | Failure:
        """The worker goes on with `following`, which must be attempted next, while the caller stores this one."""
        if not self._worker:
            self._worker = Worker(self._catalog, device=self._device, weights=self._weights)
            self._worker.set_up()
        if self._begun != index:
            self._worker.send(index)
        self._begun = following
        if isinstance(result := self._worker.receive(), Failure):
            self.close()
        elif following is not None:
            self._worker.send(following)
        return result

    def can_render_others(self, index: int) -> bool:
        """Tries samples from all over the plan, finished or not."""
        last = len(self._catalog.plan) - 1
        others = {0, last // 2, last} - {index}
        return any(isinstance(self.attempt(other), Rendered) for other in sorted(others, key=lambda i: -abs(i - index)))

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = self._begun = None


def render_here(catalog: Catalog, sittings: Iterable[list[int]], device: str, weights: str | None) -> Results:
    """Each sample, or why it failed twice. Raises if no sample of the plan can be rendered.

    `weights` is the id that the renderer must have, if the plan uses it.
    """
    failures_in_a_row = 0
    with closing(_Renderer(catalog, device, weights)) as renderer:
        for number, sitting in enumerate(sittings):
            if number % RENEWAL == 0:
                renderer.close()
            for index, following in zip(sitting, [*sitting[1:], None], strict=True):
                if isinstance(result := renderer.attempt(index, following), Failure):
                    result = renderer.attempt(index)
                if isinstance(result, Rendered):
                    failures_in_a_row = 0
                else:
                    if failures_in_a_row % DOUBT == 0 and not renderer.can_render_others(index):
                        raise result.as_error("No sample can be rendered: ")
                    failures_in_a_row += 1
                yield index, result
