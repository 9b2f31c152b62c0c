import numpy as np

from hairlight.core.view import View, camera_at, facing

SIDE = 256


def looking(backward=(0, 1, 0.1), target=(0, 0, -0.02), half=0.18, size=(SIDE, SIDE), distance=None):
    """A view that shows `half` to each side of `target`: in perspective if it has a `distance`."""
    axes, aspect = facing(backward), size[0] / size[1]
    to_camera = camera_at(np.array(target) + axes[2] * (distance or 10 * half), axes)
    if distance is None:
        return View(to_camera, np.diag([1 / half / aspect, 1 / half, -1, 1]), *size).clipped(half / 100, half * 1000)
    focal = distance / half
    projection = np.array([[focal / aspect, 0, 0, 0], [0, focal, 0, 0], [0, 0, -1, -1], [0, 0, -1, 0]])
    return View(to_camera, projection, *size).clipped(half / 100, half * 1000)


def placed(box, pixels, view):
    """A crop in the whole picture."""
    whole = np.zeros((view.height, view.width, 4), np.uint8)
    whole[box.slices] = pixels
    return whole
