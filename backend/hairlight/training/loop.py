"""The one training loop."""

import copy
import itertools
import math
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from ..core.errors import HairlightError
from .checkpoints import Position, load_checkpoint, save_checkpoint, save_weights
from .examples import Example
from .feeding import Order, feed
from .journal import Journal
from .recipe import Recipe, training_dtype
from .team import Team

WARM_UP = 60  # steps
STEADY = 0.3  # the share of a run before the rates begin to fall
AVERAGED_STEPS = 300
LONGEST_GRADIENT = 5.0
LOSS_STEPS, SOARING = 20, 5  # a loss, averaged over these steps, that is this many times its lowest has diverged
SHOWN = 12  # examples on a sheet


@dataclass(frozen=True)
class Plan:
    minutes: float | None = None  # of training, over all sittings
    steps: int | None = None  # with both, the first to run out ends the run
    batch: int | None = None  # a process
    rate: float = 1  # times the recipe's learning rates
    seed: int = 0
    save_seconds: float = 120

    def progress(self, position: Position) -> float:
        by_time = position.seconds / 60 / self.minutes if self.minutes else 0
        return min(max(by_time, position.step / self.steps if self.steps else 0), 1)


@dataclass(frozen=True)
class Outcome:
    weights: Path
    steps: int
    is_finished: bool  # or else it was interrupted, and running it again resumes it
    scores: dict[str, float]


def checkpoint_path(folder: Path, name: str) -> Path:
    return folder / name / "checkpoint.safetensors"


class Loop:
    """Trains a recipe into `folder`, going on from the checkpoint there if there is one."""

    def __init__(self, recipe: Recipe, folder: Path, plan: Plan, team: Team) -> None:
        self.recipe, self.plan, self.team = recipe, plan, team
        self.weights, self.checkpoint = folder / f"{recipe.name}.safetensors", checkpoint_path(folder, recipe.name)
        self.average = copy.deepcopy(recipe.network).eval().requires_grad_(False)
        self.networks = nn.ModuleDict({"network": recipe.network, "critics": recipe.critics, "average": self.average})
        self.rates = [[group["lr"] for group in optimizer.param_groups] for optimizer in recipe.optimizers]
        resumes = self.checkpoint.exists()
        self.position = load_checkpoint(self.checkpoint, self.networks, recipe.optimizers) if resumes else Position()
        self.saved_step = self.position.step
        self._gradients: list[Tensor] = []  # the lengths of this step's

    def run(self, examples: Sequence[Example], held_out: Sequence[Example] = ()) -> Outcome:
        position, plan = self.position, self.plan
        photos = [example for example in held_out or examples if not example.is_drawn]
        shown = photos[:: -(-len(photos) // SHOWN)]
        journal = Journal(self.checkpoint.parent, position.step, self.team.leads)
        batches = feed(self.recipe.sampler, self._orders(), self.team.device, self.team.neighbors)
        with self.team.joined(), journal, _interruption() as interrupted, closing(batches):
            saved_at, stops = position.seconds, 0.0
            while plan.progress(position) < 1 and not stops:
                if position.seconds - saved_at >= plan.save_seconds and position.step > self.saved_step:
                    saved_at = position.seconds
                    self._save(journal, shown, held_out)
                began = time.monotonic()
                figures = self._step(next(batches))
                # All processes go by the same numbers, so that they stop at the same step.
                took, stops, loss = self.team.mean(time.monotonic() - began, interrupted.is_set(), figures["loss"])
                self._watch(loss)
                position.step, position.seconds = position.step + 1, position.seconds + took
                journal.note(position.step, plan.progress(position), figures)
            scores = self._save(journal, shown, held_out)
        return Outcome(self.weights, position.step, plan.progress(position) == 1, scores)

    def _orders(self) -> Iterator[Order]:
        count = self.plan.batch or self.recipe.batch_size * (1 if self.team.device.type == "cpu" else 4)
        for step in itertools.count(self.position.step):
            yield (
                [self.plan.seed, step, self.team.rank],
                count,
                self.plan.progress(Position(step, self.position.seconds)),
            )

    def _step(self, batch: dict[str, Tensor]) -> dict[str, float]:
        step, progress, device = self.position.step, self.plan.progress(self.position), self.team.device
        share = self.plan.rate * min((step + 1) / WARM_UP, 1) * min((1 - progress) / (1 - STEADY), 1)
        for optimizer, rates in zip(self.recipe.optimizers, self.rates, strict=True):
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * share
        self._gradients.clear()
        is_mixed = training_dtype(device) == torch.bfloat16
        # Without the cache, a network that has just been updated is used with its new weights.
        with torch.autocast(device.type, torch.bfloat16, is_mixed, cache_enabled=False):
            figures = self.recipe.step(batch, progress, self._update)
        with torch.no_grad():
            newest = max(1 / AVERAGED_STEPS, 9 / (step + 9))
            torch._foreach_lerp_([*self.average.parameters()], [*self.recipe.network.parameters()], newest)
            for kept, now in zip(self.average.buffers(), self.recipe.network.buffers(), strict=True):
                kept.copy_(now)
            lengths = torch.stack(self._gradients).sum()
            # The step's one wait for a GPU.
            gradients, *values = torch.stack([x.float() for x in (lengths, *figures.values())]).tolist()
        if not math.isfinite(gradients):
            raise self._diverged()
        return dict(zip(figures, values, strict=True))

    def _update(self, loss: Tensor, *optimizers: Optimizer) -> None:
        weights = [weight for optimizer in optimizers for group in optimizer.param_groups for weight in group["params"]]
        with torch.autocast(self.team.device.type, enabled=False):
            for weight in weights:
                weight.grad = None
            loss.backward(inputs=weights)
            self.team.average([weight.grad for weight in weights if weight.grad is not None])
            self._gradients.append(nn.utils.clip_grad_norm_(weights, LONGEST_GRADIENT))
            for optimizer in optimizers:
                optimizer.step()

    def _watch(self, loss: float) -> None:
        position = self.position
        position.loss += (loss - position.loss) / min(position.step + 1, LOSS_STEPS)
        if position.step < LOSS_STEPS or position.loss < position.lowest_loss:
            position.lowest_loss = position.loss
        if not position.loss <= SOARING * position.lowest_loss:
            raise self._diverged()

    def _save(self, journal: Journal, shown: Sequence[Example], held_out: Sequence[Example]) -> dict[str, float]:
        if not all(weight.half().isfinite().all() for weight in self.recipe.network.parameters()):
            raise self._diverged()
        self.saved_step = self.position.step
        if not self.team.leads:
            return {}
        save_checkpoint(self.checkpoint, self.networks, self.recipe.optimizers, self.position)
        save_weights(self.weights, self.average)
        with torch.no_grad():
            scores = self.recipe.scores(self.average, held_out) if held_out else {}
            journal.show(self.position.step, self.recipe.sheet(self.average, shown), scores)
        return scores

    def _diverged(self) -> HairlightError:
        kept = f"the checkpoint of step {self.saved_step} is kept" if self.saved_step else "nothing was saved"
        return HairlightError(f"Training diverged at step {self.position.step} and {kept}, so try a lower --rate.")


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """Ctrl-C, or a scheduler's SIGTERM, sets the event instead of ending the process in the middle of a step."""
    event = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: event.set()) for number in numbers}
    try:
        yield event
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
