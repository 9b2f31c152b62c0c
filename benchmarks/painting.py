"""The painter's direction, color, locality and speed. Usage: python benchmarks/painting.py PORTRAIT [--cpu-time]"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from lab import to_lab
from scipy import ndimage

from hairlight import painting
from hairlight.core.polylines import Strokes
from hairlight.core.sketch import Sketch, parse_color
from hairlight.core.strokes import fill_strokes
from hairlight.painter.paper import PaperNetworks
from hairlight.photos import Photo, open_photo

CLOCK = time.process_time if "--cpu-time" in sys.argv else time.perf_counter
ROUNDS = 5
COLORS = ("#1a1512", "#3d2b1f", "#7a4424", "#a88a5c", "#a0a0a0", "#30509a")


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = CLOCK()
    work(*arguments)
    return 1000 * (CLOCK() - start)


def resized(photo: Photo, pixels: float) -> Photo:
    scale = (pixels / photo.rgb[..., 0].size) ** 0.5
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return Photo(np.asarray(cv2.resize(photo.rgb, None, fx=scale, fy=scale, interpolation=way)), None, photo.name)


def direction_errors(photo: Photo, sketch: Sketch) -> np.ndarray:
    """In degrees, between each bit of a stroke in thick hair and the picture's structure tensor over 3 mm there."""
    gray = np.asarray(painting.paint(photo, sketch, "cpu").picture.convert("L"), float)
    down, across = (ndimage.gaussian_filter(np.log(gray + 15), 0.7, order) for order in ((1, 0), (0, 1)))
    tensor = ndimage.gaussian_filter(-((across + 1j * down) ** 2), 3 * sketch.anchor.millimeter)
    points, ways, _, _ = sketch.strokes.samples(2)
    thick = ndimage.distance_transform_edt(sketch.mask > 200) * sketch.step > 6 * sketch.anchor.millimeter
    kept = sketch.with_mask(thick).mask_at(points) > 0.5
    x, y = points[kept].astype(int).T
    return np.abs(np.degrees(np.angle(tensor[y, x] / (ways[kept] @ (1, 1j)) ** 2))) / 2


def directions(photo: Photo, sketch: Sketch) -> dict[str, dict[str, float]]:
    def turned(angles: np.ndarray) -> np.ndarray:
        return np.stack([np.cos(angles), np.sin(angles)], -1)

    fields = {
        f"{angle} degrees": lambda p, a=angle: turned(np.full(p.shape[:-1], np.radians(a)))
        for angle in (0, 45, 90, 120)
    }
    sketches = {name: replace(sketch, strokes=fill_strokes(sketch, field)) for name, field in fields.items()}
    swirl = fill_strokes(sketch, lambda p: turned(1.6 + 0.8 * np.sin(p[..., 1] / (12 * sketch.anchor.millimeter))))
    sketches |= {"waves": replace(sketch, strokes=swirl), "the style's": sketch}
    errors = {name: direction_errors(photo, each) for name, each in sketches.items()}
    return {name: {"mean": each.mean(), "worst tenth": np.quantile(each, 0.9)} for name, each in errors.items()}


def color_errors(photo: Photo, sketch: Sketch) -> dict[str, float]:
    """dE76 between the color asked for and the mean of the opaque hair, shade included."""
    errors = {}
    for name in COLORS:
        layer = np.asarray(painting.paint(photo, sketch.recolored(parse_color(name)), "cpu").layer)
        mean = layer[layer[..., 3] > 240][:, :3].mean(0)
        errors[name] = float(np.linalg.norm(to_lab(mean) - to_lab(255 * np.array(parse_color(name)))))
    return errors


def edits(photo: Photo, sketch: Sketch) -> dict[str, float]:
    """Strokes 17 mm long in another color, drawn across the beard."""
    canvas, anchor = painting.canvas_for(photo, "cpu"), sketch.anchor
    canvas.repaint(sketch)
    times, reaches = [], []
    for x in np.linspace(-45, 35, 2 * ROUNDS):
        line = np.array([(x, 22), (x + 15, 30)]) * anchor.millimeter + (anchor.x, anchor.y)
        sketch, before = (
            replace(sketch, strokes=sketch.strokes + Strokes.of([line], (0.6, 0.3, 0.1, 1))),
            canvas.picture.copy(),
        )
        times.append(milliseconds(canvas.repaint, sketch))
        changed = np.argwhere(cv2.absdiff(before, canvas.picture).any(2))[:, ::-1]
        reaches.append(np.linalg.norm(changed - changed.clip(*line), axis=1).max())
    return {"median_ms": statistics.median(times), "worst_ms": max(times), "farthest_change_px": max(reaches)}


def whole(photo: Photo, sketch: Sketch) -> dict[str, float]:
    """Ours from the photo's pixels and a sketch to the picture, and the paper's networks alone. They take turns."""
    paper = PaperNetworks().eval()
    inputs = [torch.rand(1, channels, 512, 512) for channels in (3, 1, 4)]
    ours, theirs = [], []
    for _ in range(1 + ROUNDS):  # the first round warms both up
        theirs.append(milliseconds(torch.inference_mode()(paper), *inputs))
        ours.append(milliseconds(painting.paint, photo, sketch, "cpu"))
    ours_ms, paper_ms = statistics.median(ours[1:]), statistics.median(theirs[1:])
    return {"ms": ours_ms, "paper_ms": paper_ms, "speedup": paper_ms / ours_ms}


def main() -> None:
    portrait = open_photo(Path(sys.argv[1]))
    small, large = resized(portrait, 512 * 512), resized(portrait, 12e6)
    sketch, large_sketch = (painting.sketch_from_style(photo, "full", COLORS[1]) for photo in (small, large))
    results = {
        "threads": torch.get_num_threads(),
        "face_px": [sketch.anchor.width, large_sketch.anchor.width],
        "direction_degrees": directions(small, sketch),
        "color_dE": color_errors(small, sketch),
        "edit_512": edits(small, sketch),
        "whole_512": whole(small, sketch),
        "edit_12_megapixels": edits(large, large_sketch),
        "whole_12_megapixels_ms": milliseconds(painting.paint, large, large_sketch, "cpu"),
    }
    for name, result in json.loads(
        json.dumps(results, default=float), parse_float=lambda text: round(float(text), 1)
    ).items():
        print(f"{name}: {result}")


if __name__ == "__main__":
    main()
