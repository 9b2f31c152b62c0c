"""A dataset's folder: whose it is, and which samples it holds. A sample exists once its record does."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hairlight.core.errors import HairlightError
from hairlight.core.files import explained, write_file

from ..samples import FOLDERS
from .card import card_text
from .catalog import SPLITS, Catalog, Shard, Sittings, sample_name
from .plan_files import FIRST_RENDERER, RENDERER, SOURCES, differences, plan_text, read_table
from .sources import fingerprints, renderer_id

PLAN, CARD, RECORDS, WORK = "plan.toml", "README.md", "records", ".hairlight"
LITTER = (WORK, ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found")  # a folder with only these is empty


class Folder:
    def __init__(self, path: Path, catalog: Catalog) -> None:
        self.path, self.catalog = path, catalog
        self.finished: set[int] = set()
        self.renderer = renderer_id(catalog.plan)
        weights = {RENDERER: self.renderer} if self.renderer else {}
        self._plan_text = plan_text(catalog.plan, fingerprints(catalog.hdris, catalog.plan.head) | weights)
        self._runs = self._scratch = path / WORK / "runs"

    def root(self, split: str) -> Path:
        """`imagefolder` knows a split by its folder, and follows no path out of that."""
        return self.path / split if self.catalog.plan.has_splits else self.path

    def check(self) -> bool:
        """Whether the folder has this plan already. Raises if it holds anything else that is worth keeping."""
        with explained("write to", self.path):
            names = [path.name for path in self.path.iterdir()] if self.path.exists() else []
        stored = read_table(self.path / PLAN) if PLAN in names else {}
        if not isinstance(stored.get(SOURCES), dict):
            if foreign := sorted(name for name in names if not name.startswith(LITTER)):
                raise HairlightError(f"{self.path} holds {foreign[0]} and is not a dataset: choose an empty folder.")
            return False
        found = differences(stored, self._plan_text)
        is_unused = all(name.startswith((*LITTER, PLAN, CARD)) for name in names) and not any(self._runs.glob("*"))
        if found and not is_unused:
            listed = "; ".join(found[:6]) + (f"; and {len(found) - 6} more" if len(found) > 6 else "")
            raise HairlightError(f"{self.path} holds a dataset of another plan ({listed}): choose another folder.")
        began_with = stored[SOURCES].get(RENDERER, FIRST_RENDERER)
        if found or self.renderer in (None, began_with):
            return not found
        if is_unused:
            return False
        self.scan()
        if len(self.finished) < len(self.catalog.plan):
            raise HairlightError(
                f"{self.path} was begun with other weights (renderer {began_with} there, {self.renderer} here): "
                "finish it with the release and the weights that began it, or choose an empty folder."
            )
        return True

    @contextmanager
    def claimed(self, shard: Shard | None) -> Iterator[None]:
        """Other shards may write here meanwhile, but not the same one."""
        if not (self.path / WORK / "lock").exists():
            self.check()  # before a foreign folder gets so much as a lock
        self._scratch = self._runs / "{}-of-{}".format(*shard or (1, 1))
        with ExitStack() as stack:
            with self.alone():
                self._sweep()
                is_known = self.check()
                if self._scratch.exists():
                    raise HairlightError(f"Another run is writing the same samples to {self.path}.")
                self._log_path(None).unlink(missing_ok=True)
                self._scratch.mkdir(parents=True)
                stack.callback(self._leave)
                stack.enter_context(FileLock(self._scratch / "lock"))
                if not is_known:
                    write_file(self.path / PLAN, self._plan_text.encode())
                if not is_known or not (self.path / CARD).exists():  # it is the user's to edit
                    write_file(self.path / CARD, card_text(self.catalog).encode(errors="replace"))
            yield

    @contextmanager
    def alone(self) -> Iterator[None]:
        """For writing the files that all runs share."""
        with explained("write to", self.path):
            (self.path / WORK).mkdir(parents=True, exist_ok=True)
            with FileLock(self.path / WORK / "lock"):
                yield

    def scan(self) -> None:
        """Finds the samples that are whole. Their sizes tell of a power cut, or of a copy that broke off."""
        for path in (self.path / RECORDS).glob("[0-9]" * 6 + ".json"):
            if (index := int(path.stem)) < len(self.catalog.plan) and index not in self.finished:
                with suppress(OSError, ValueError, LookupError, TypeError):
                    sizes = json.loads(path.read_bytes())["bytes"]
                    if all(file.stat().st_size == sizes[kind] for kind, file in self._files(index).items()):
                        self.finished.add(index)

    def unfinished(self, sittings: Sittings) -> Sittings:
        return [left for sitting in sittings if (left := [index for index in sitting if index not in self.finished])]

    def store(self, index: int, files: dict[str, bytes], record: dict[str, Any]) -> None:
        """Everything is written before anything is moved into place, and the record moves last."""
        record = {"bytes": {kind: len(files[kind]) for kind in FOLDERS}} | record
        contents = files | {RECORDS: json.dumps(record, separators=(",", ":")).encode()}
        targets = dict(reversed(self._files(index).items())) | {RECORDS: self._record_path(index)}
        with explained("write to", self.path):
            for kind, target in targets.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                (self._scratch / kind).write_bytes(contents[kind])
            for kind, target in targets.items():
                (self._scratch / kind).replace(target)
            self._log_path(index).unlink(missing_ok=True)
        self.finished.add(index)

    def record(self, index: int) -> dict[str, Any]:
        with explained("read", self._record_path(index)):
            return json.loads(self._record_path(index).read_bytes())

    def log_failure(self, index: int | None, reason: str, log: str) -> None:
        """Of a sample, or with None of the whole job."""
        write_file(self._log_path(index), f"{reason}\n\n{log}".encode(errors="replace"))

    def _log_path(self, index: int | None) -> Path:
        return self.path / WORK / f"failed-{'job' if index is None else sample_name(index)}.log"

    def _files(self, index: int) -> dict[str, Path]:
        root = self.root(self.catalog.factors(index).split)
        return {kind: root / kind / f"{sample_name(index)}.png" for kind in FOLDERS}

    def _record_path(self, index: int) -> Path:
        return self.path / RECORDS / f"{sample_name(index)}.json"

    def _leave(self) -> None:
        with suppress(HairlightError), self.alone():  # what stays is swept by the next run
            self._sweep()

    def _sweep(self) -> None:
        """Removes what runs that have ended were writing. The system frees a run's lock however it ends."""
        for scratch in list(self._runs.glob("*/")):
            with suppress(Timeout):
                with FileLock(scratch / "lock", blocking=False):
                    pass
                shutil.rmtree(scratch, ignore_errors=True)
        for root in (self.path, *(self.path / split for split in SPLITS)):
            for partial in list(root.glob(f"{WORK}-*")):
                partial.unlink()
