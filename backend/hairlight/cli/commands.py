"""What each command does with its parsed options."""

import os
import sys
from argparse import Namespace

from .. import api
from ..core.errors import HairlightError
from ..core.files import refuse_overwrite
from .reporting import report
from .style_options import restyling, source_paths


def demo(options: Namespace) -> None:
    from ..demo import make_demo

    sheet = make_demo(options.output, options.device, lambda step: print(f"{step}...", file=sys.stderr, flush=True))
    blend = options.output / "demo.blend"
    report(options, f"Wrote {sheet}, a picture for each look, and {blend}.", sheet=sheet, blend=blend)


def render(options: Namespace) -> None:
    refuse_overwrite([options.output], [*source_paths(options)])
    names = "frames", "turntable", "transparent", "hair_only", "head", "up", "front", "stage", "device", "redo"
    is_animation = options.frames or options.turntable
    with os.fdopen(os.dup(2), "w") as terminal:  # the usual descriptor is silenced, for Blender's sake

        def progress(done: int, count: int, step: str) -> None:
            if is_animation:
                print(f"{step} ({done} of {count} done)...", file=terminal, flush=True)

        outcome = api.render_frames(
            options.groom,
            options.output,
            options.size,
            options.yaw,
            restyle=restyling(options),
            use_camera=options.camera,
            inputs=source_paths(options),
            progress=progress,
            **{name: getattr(options, name) for name in names},
        )
    report(options, outcome.summary, path=outcome.files[0], **vars(outcome))


def relight(options: Namespace) -> None:
    api.check_picture_path(options.output, False)
    refuse_overwrite([options.output], [options.photo, *source_paths(options)])
    from .. import relighting

    api.save_picture(relighting.relight(options.photo, restyling(options), options.device), options.output)
    report(options, f"Wrote {options.output}.", path=options.output)


def look(options: Namespace) -> None:
    if options.output.suffix.lower() != ".json":
        raise HairlightError(f"Cannot write {options.output}: a look's name ends in .json.")
    encoded = api.look_from_photo(options.photo, options.device)
    encoded.save(options.output)
    report(options, f"Wrote {options.output}.", path=options.output, name=encoded.name)


def bench(options: Namespace) -> None:
    from ..bench import bench_frame

    result = bench_frame(api.engine(options.device))
    sentence = "{frame_ms} ms a frame on {device}, {speedup} times as fast as the paper's networks ({paper_ms} ms)."
    report(options, sentence.format(**result), **result)
