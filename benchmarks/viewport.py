"""The viewport.

The built add-on runs in the bpy module with a backend of its own, and shows the demo from its camera at 512 x 512.
The camera circles in steps of 5°. A picture's time runs from the move to the picture drawn as the overlay; Blender's
own drawing of the head is not in it. Where a full frame takes over 1/15 s, the first picture is a draft, and the full
frame is begun 0.3 s after the last move. Cycles renders the same file and camera at 16 samples, with denoising.

The main thread's time covers the timer, sending, receiving and the overlay, but not the strand camera, whose own Python
has the next row. The comb's time includes that Python, with reading and uploading the strands, but not Blender's
evaluation of the edit. The comb moves every point of a Curves object that has 12 points a strand.
"""

import statistics
from dataclasses import replace

import numpy as np
from artist import Artist, at_work, bpy, circling, open_strands
from figures import milliseconds, report, run
from inputs import demo
from scipy.ndimage import gaussian_filter
from skimage.color import rgb2lab
from skimage.metrics import peak_signal_noise_ratio

from hairlight.core.view import View
from hairlight.stills.opening import quiet

SUITE = "speed"
SIDE, STEP, MOVES, RESTS = 512, 5, 12, 4
COMBED = 100_000


def turned(view: View, degrees: float) -> View:
    cosine, sine, turn = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), np.eye(4)
    turn[:2, :2] = (cosine, -sine), (sine, cosine)
    return replace(view, to_camera=view.to_camera @ turn)


def cycles() -> float:
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = SIDE, SIDE, 100
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, True
    with quiet():
        return milliseconds(bpy.ops.render.render, rounds=1, warm_up=0)


def likeness(draft: np.ndarray, settled: np.ndarray) -> tuple[float, float, float]:
    """Over the hair: the PSNR, the PSNR of what is coarser than strands, and the shift of the mean color."""
    hair, both = np.maximum(draft, settled)[..., 3] > 0, np.minimum(draft, settled)[..., 3] > 0.8
    pair = [picture[..., :3] for picture in (settled, draft)]
    blurred = [gaussian_filter(picture, (4, 4, 0)) for picture in pair]
    sharp, broad = (peak_signal_noise_ratio(a[hair], b[hair], data_range=255) for a, b in (pair, blurred))
    means = [rgb2lab(picture[both] / 255).mean(axis=0) for picture in pair]
    return sharp, broad, float(np.linalg.norm(means[0] - means[1]))


def move_camera(artist: Artist) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(demo()))
    baseline = "Cycles", cycles()
    depsgraph = bpy.context.evaluated_depsgraph_get()
    camera = bpy.context.scene.camera.evaluated_get(depsgraph)
    view = artist.addon.capture.final.optics.camera_view(depsgraph, camera, (SIDE, SIDE))
    artist.preview()
    report("The very first picture, with compiling and uploading", artist.look(view), "ms")
    artist.settle()

    first, own, preparing, settled, alike = [], [], [], [], []
    for move in range(1, MOVES + 1):
        artist.spent.clear()
        first.append(artist.look(turned(view, STEP * move)))
        own.append(artist.spent["add-on"])
        preparing.append(artist.spent["capture"])
        if move % (MOVES // RESTS) == 0:
            draft = artist.picture()
            settled.append(first[-1] + artist.settle())
            alike.append(likeness(draft, artist.picture()))
    report("A camera move to the first picture", statistics.median(first), "ms", baseline, times_less=60)
    report("A camera move to the settled picture", statistics.median(settled), "ms", baseline)
    sharp, broad, shift = np.mean(alike, axis=0)
    report("The first picture against the settled one, over the hair", sharp, "dB")
    report("The same, blurred by 4 pixels", broad, "dB")
    report("The shift of the hair's mean color as it settles", shift, "dE76")
    report("The main thread's time a frame, drawing and read-back aside", statistics.median(own), "ms", at_most=3)
    report(
        "The strand camera's time a frame, outside OpenGL's draws and read-backs", statistics.median(preparing), "ms"
    )

    changes = []
    for step in range(1, 6):
        bpy.context.scene.hairlight.exposure = 0.05 * step
        changes.append(artist.look(artist.view))
    report("A color slider to the picture", statistics.median(changes), "ms")
    widths = range(SIDE + 24, SIDE + 200, 24)
    resized = [artist.look(replace(artist.view, width=side, height=side)) for side in widths]
    report("The slowest picture while the window grows", max(resized), "ms", ("A move", statistics.median(first)))


def comb(artist: Artist) -> None:
    curves = open_strands(COMBED).data
    artist.look(circling(0, SIDE, SIDE))
    points, strokes = np.empty(3 * len(curves.points), np.float32), []
    for _ in range(7):
        curves.attributes["position"].data.foreach_get("vector", points)
        curves.attributes["position"].data.foreach_set("vector", points * np.float32(1.002))
        curves.update_tag()
        bpy.context.view_layer.update()
        artist.spent.clear()
        artist.redraw()
        assert artist.viewport.is_waiting
        strokes.append(artist.spent["add-on"] + artist.spent["capture"])
        artist.look(artist.view)
    measure = f"A comb stroke on {COMBED:,} strands to the frame sent, drawing aside"
    report(measure, statistics.median(strokes), "ms", at_most=30)


def main() -> None:
    with at_work() as artist:
        move_camera(artist)
        comb(artist)


if __name__ == "__main__":
    run(main)
