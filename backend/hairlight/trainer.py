"""Trains any of the models on folders of photos."""

import pkgutil
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from .core.errors import HairlightError
from .device import pick_device
from .segmenter.pipeline import Segmenter
from .training.examples import Example, load_examples
from .training.loop import Loop, Outcome, Plan, checkpoint_path
from .training.models import RECIPES
from .training.recipe import Recipe
from .training.team import Team


def train(
    model: str,
    data: Sequence[Path],
    output: Path,
    plan: Plan,
    *,
    validation: Sequence[Path] = (),
    afresh: bool = False,
    device: str = "auto",
    say: Callable[[str], None] = print,
) -> Outcome:
    """Writes `output`/`model`.safetensors. A run that `output` already holds is resumed."""
    if model not in RECIPES:
        raise HairlightError(f"There is no model named {model}; there are {', '.join(RECIPES)}.")
    if not (plan.minutes or plan.steps):
        raise HairlightError("A run needs a length, in minutes or in steps.")
    recipe: type[Recipe] = pkgutil.resolve_name(RECIPES[model])
    team, checkpoint = Team(pick_device(device)), checkpoint_path(output, model)
    if (output / f"{model}.safetensors").exists() and not checkpoint.exists():
        raise HairlightError(f"There are {model} weights in {output} with no run to resume, so choose another folder.")
    if inside := [folder for folder in (*data, *validation) if output.resolve().is_relative_to(folder.resolve())]:
        raise HairlightError(f"The run's sample sheets would become data, so choose a folder outside {inside[0]}.")
    segmenter = cache(lambda: Segmenter(team.device))

    def load(folders: Sequence[Path]) -> list[Example]:
        tell = say if team.leads else lambda _: None
        decoded = checkpoint.with_name("decoded")
        return load_examples(folders, recipe.wants, decoded, lambda photo: segmenter().mattes(photo), tell)

    examples, held_out = load(data), load(validation) if validation else []
    try:
        with FileLock(checkpoint.with_name(f".lock-{team.rank}"), blocking=False):
            torch.manual_seed(plan.seed)
            loop = Loop(recipe(examples, team.device, afresh), output, plan, team)
            if loop.position.step and team.leads:
                say(f"Resuming from step {loop.position.step}.")
            return loop.run(examples, held_out)
    except Timeout as error:
        raise HairlightError(f"Another run is training the {model} in {output}.") from error
