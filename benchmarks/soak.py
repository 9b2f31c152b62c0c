"""A long session with a backend that keeps dying.

The installed add-on previews a small groom for 10,000 frames, while the view turns and zooms and the look changes
every 50 frames. In the first half, the backend is killed 20 times, each time with a frame out and a setting just
changed; nobody presses Restart. A setting counts as lost if the scene's value changes, or if the picture after the
crash differs from one that the next backend draws later. Memory is the median of the last thousand frames, beside
that of a thousand after warming up: for Blender before most of the kills, and for the backend after the last.

Then a backend of its own renders 200 frames of changing size, up to 1920 x 1080, which is what fragments memory.
"""

import os
import time
from collections.abc import Callable

import numpy as np
import psutil
from artist import Artist, at_work, bpy
from figures import report, run
from serving import connected

from hairlight.bench import wall_of_hair
from hairlight.core.look import built_in_looks, load_look
from hairlight.core.protocol import Layer, Render
from hairlight.core.strands import Strands
from hairlight.core.style import Style
from hairlight.core.view import View, camera_at, facing

SUITE = "slow"
FRAMES, KILLS, LARGE_FRAMES, SIDE = 10_000, 20, 200, 64


def megabytes(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6


def view(frame: int) -> View:
    axes, half = facing((np.sin(frame / 30), np.cos(frame / 30), 0.1)), 0.2 + 0.1 * np.sin(frame / 70)
    return View(camera_at(2 * axes[2], axes), np.diag([1 / half, 1 / half, -1, 1]), SIDE, SIDE).clipped(0.01, 100)


def tuft(count: int = 60) -> Strands:
    roots = np.random.default_rng(0).normal(0, 0.04, (count, 1, 3))
    points = roots + np.outer([1, 0, -1], [0, 0, 0.1])
    radii = np.full(3 * count, 0.004, np.float32)
    return Strands(points.reshape(-1, 3).astype(np.float32), np.full(count, 3, np.int32), radii)


def until(artist: Artist, condition: Callable[[], object]) -> None:
    """Like the window, it draws no preview while the backend restarts."""
    artist.until(lambda: artist.session.backend.welcome, redraws=False)
    artist.redraw()
    artist.until(condition)


def settled(artist: Artist) -> np.ndarray:
    until(artist, lambda: artist.viewport.is_settled and artist.viewport.card)
    return artist.viewport.card.pixels


def stored() -> tuple[str, float]:
    return bpy.context.scene.hairlight.look.data, bpy.context.scene.hairlight.exposure


def edit(turn: int) -> tuple[str, float]:
    bpy.ops.hairlight.use_built_in_look(name=built_in_looks()[turn % len(built_in_looks())])
    bpy.context.scene.hairlight.exposure = np.sin(turn)
    return stored()


def kill(artist: Artist, turn: int) -> tuple[float, bool]:
    """The seconds to the next picture, and whether a setting was lost."""
    backend, edited = artist.session.backend, edit(turn)
    until(artist, lambda: backend.is_busy)
    backend.process.kill()
    start = time.perf_counter()
    artist.until(lambda: backend.trouble, redraws=False)
    recovered, seconds, kept = settled(artist), time.perf_counter() - start, stored()
    edit(turn + 1)
    other = settled(artist)
    edit(turn)
    return seconds, kept != edited or np.array_equal(other, recovered) or not np.array_equal(settled(artist), recovered)


def soak(artist: Artist) -> None:
    bpy.data.batch_remove(list(bpy.data.objects))
    artist.addon.capture.objects.add_curves("Hair", tuft(), bpy.context.scene.collection)
    artist.preview()
    sizes: list[tuple[float, float]] = []
    kills: list[tuple[float, bool]] = []
    for frame in range(FRAMES):
        if frame % 50 == 0:
            edit(frame // 50)
        artist.look(view(frame))
        sizes.append((megabytes(os.getpid()), megabytes(artist.session.backend.process.pid)))
        if len(kills) < KILLS and (frame + 1) % (FRAMES // 2 // KILLS) == 0:
            kills.append(kill(artist, frame))
    tenths = np.median(np.array_split(np.array(sizes), 10), axis=1)
    report("Frames", len(sizes), at_least=10_000)
    report("Kills recovered from", len(kills), at_least=20)
    report("Settings lost", sum(is_lost for _, is_lost in kills), at_most=0)
    report("From a kill to the next picture", np.median([seconds for seconds, _ in kills]), "s")
    report("Blender's memory at the end", tenths[-1, 0], "MB", ("Frames 1,000 to 2,000", tenths[1, 0]), times_more=1.03)
    report("The backend's", tenths[-1, 1], "MB", ("Frames 6,000 to 7,000", tenths[6, 1]), times_more=1.03)
    report("Processes left", len(psutil.Process().children()), at_most=1)


def large_frames() -> None:
    styles, random = [Style.of(load_look(name)) for name in built_in_looks()], np.random.default_rng(0)
    with connected() as (client, pid):
        sizes = []
        for index in range(LARGE_FRAMES):
            size = (1920, 1080) if index % 10 == 0 else random.integers((200, 200), (1921, 1081)).tolist()
            client.call(Render([Layer(wall_of_hair(*size), styles[index % len(styles)])]))
            sizes.append(megabytes(pid))
    _, early, _, late = (part.max() for part in np.array_split(sizes, 4))
    report("The backend's most, in the last 50 large frames", late, "MB", ("Frames 50 to 100", early), times_more=1.1)


def main() -> None:
    with at_work() as artist:
        soak(artist)
    large_frames()


if __name__ == "__main__":
    run(main)
