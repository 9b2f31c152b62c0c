"""Samples from a Dask cluster. A task carries all that it needs and returns its files, so no disk is shared."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from hairlight.core import __version__
from hairlight.core.errors import HairlightError
from hairlight.core.files import explained, write_file

from .catalog import Catalog, Sittings
from .estimating import sample_bytes
from .plan import Plan
from .rendering import Results, render_here
from .worker_process import Failure

try:
    import dask.config
    import distributed
except ImportError as error:
    raise HairlightError("A scheduler needs Dask: install Hairlight with its extra, hairlight[cluster].") from error

TASK_BYTES = 100 * 10**6  # a sitting that would return more is split
CONNECTING_SECONDS, POLLING_SECONDS = 10, 0.25
File = tuple[str, bytes]


def render_on_cluster(
    catalog: Catalog, sittings: Sittings, device: str, weights: str | None, address: str, on_wait: Callable[[str], None]
) -> Results:
    if (head := catalog.plan.head) and (head.suffix.lower() == ".gltf" or head.with_suffix(".mtl").exists()):
        raise HairlightError(f"Workers get {head.name} without the files beside it: export the head as one .glb.")
    client = _connect(address)
    tasks = _tasks(catalog, sittings)
    running: dict[distributed.Future, list[int]] = {}
    # An HDRI makes any task large.
    with closing(client), dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"}):
        try:
            while True:
                if client.status != "running":  # it closes itself some seconds after losing the scheduler
                    raise ConnectionError
                # Few at a time, or results would pile up in the workers' memory.
                threads = sum(client.nthreads().values())
                while len(running) <= 2 * threads and (indices := next(tasks, None)):
                    order = _order(catalog, indices, device) | {"weights": weights}
                    running[client.submit(_work, order, key=f"hairlight-{uuid4().hex}")] = indices
                if not running:
                    return
                on_wait("Rendering" if threads else "Waiting for a worker")
                if not (finished := [future for future in running if future.done()]):
                    time.sleep(POLLING_SECONDS)
                for future in finished:
                    yield from _results(future, running.pop(future))
        except (OSError, CancelledError, RuntimeError) as error:
            raise HairlightError(f"The scheduler at {address} is gone or dropped the job; rerun to go on.") from error


def _connect(address: str) -> distributed.Client:
    """A client that fails for anything but silence cannot be closed, so the address is checked first."""
    try:
        distributed.comm.get_address_host_port(address)
    except ValueError as error:
        raise HairlightError(f"{address!r} is not a scheduler's address, such as tcp://host:8786.") from error
    if address.startswith("tls://") and not dask.config.get("distributed.comm.tls.ca-file"):
        raise HairlightError(f"{address} needs certificates in Dask's settings, under distributed.comm.tls.")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its tracebacks repeat our errors
    try:
        return distributed.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except OSError as error:
        raise HairlightError(f"No Dask scheduler answers at {address}.") from error


def _tasks(catalog: Catalog, sittings: Sittings) -> Iterator[list[int]]:
    most = max(TASK_BYTES // sample_bytes(catalog.plan), 1)
    return (sitting[start : start + most] for sitting in sittings for start in range(0, len(sitting), most))


def _order(catalog: Catalog, indices: list[int], device: str) -> dict[str, Any]:
    sitting = catalog.sample(indices[0]).sitting
    return {
        "version": __version__,
        "plan": vars(replace(catalog.plan, hdris=None, head=None)),
        "indices": indices,
        "device": device,
        "head": _pack(sitting.head_file),
        "hdri": _pack(sitting.staging.hdri),
        "hdri_count": len(catalog.hdris),
    }


def _pack(location: str | Path | None) -> File | None:
    if not location:
        return None
    with explained("read", path := Path(location)):
        return path.name, path.read_bytes()


def _unpack(file: File, folder: Path) -> Path:
    write_file(folder / file[0], file[1])
    return folder / file[0]


def _work(order: dict[str, Any]) -> list[Any]:
    """Runs on a worker."""
    worker, results = distributed.get_worker(), []
    if order["version"] != __version__:
        raise HairlightError(f"The worker {worker.address} has Hairlight {__version__}, not {order['version']}.")
    task = worker.state.tasks[worker.get_current_task()]
    with tempfile.TemporaryDirectory(dir=worker.local_directory) as scratch:
        plan = Plan(**order["plan"] | {"head": order["head"] and _unpack(order["head"], Path(scratch))})
        # Whichever place of the list the sitting draws, it finds its own HDRI there.
        hdris = (_unpack(order["hdri"], Path(scratch)),) * order["hdri_count"] if order["hdri"] else ()
        rendering = render_here(Catalog(plan, hdris), [order["indices"]], order["device"], order["weights"])
        with closing(rendering):
            for result in rendering:
                if task.state == "cancelled":  # Dask does not stop a task that has begun
                    raise distributed.Reschedule
                results.append(result)
    return results


def _results(future: distributed.Future, indices: list[int]) -> list[Any]:
    try:
        return future.result()
    except distributed.KilledWorker:
        return [(index, Failure("Every worker that took it died.")) for index in indices]
    except (HairlightError, CancelledError, OSError):
        raise
    except Exception as error:
        raise HairlightError(f"The cluster cannot run Hairlight {__version__}: {error!r}.") from error
