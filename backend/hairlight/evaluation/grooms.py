"""CG grooms to draw: those of files, and those that the generator grows from a seed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.scalp.growing import grow_hair
from hairlight_dataset.scalp.styles import SCALP_STYLES

from ..capture.drawing import StrandCamera
from ..capture.final.job import out_of_view
from ..capture.grooms import Snapshot
from ..capture.headless import during_render
from ..capture.meshes import add_mesh, plain_material
from ..capture.objects import add_curves
from ..capture.scene import SceneReader
from ..core.frame import StrandFrame
from ..core.style import Style
from ..core.view import View
from ..stills import framing
from ..stills.opening import clear_scene, open_groom, quiet
from ..stills.shot import stored_settings
from ..stills.staging import stage_scene

HELD_OUT = 1000  # the seeds from here on are for evaluation
SKIN = (0.42, 0.26, 0.19)
# The least and the most that a style's length, density and curl are multiplied by.
VARIETY = (0.75, 0.8, 0.6), (1.3, 1.2, 1.5)


@dataclass(frozen=True)
class Grown:
    style: str  # of SCALP_STYLES or, for a beard, of BEARDS
    seed: int  # of the head, of how the style is varied, and of the strands
    is_beard: bool = False

    def __str__(self) -> str:
        return f"{self.style}-{self.seed}"

    def build(self) -> None:
        head = make_head(draw_identity(self.seed, 0).shape, subdivisions=1)
        factors = np.random.default_rng(self.seed).uniform(*VARIETY).tolist()
        if self.is_beard:
            strands = grow_beard(head, BEARDS[self.style].varied(*factors), self.seed)
        else:
            strands = grow_hair(head, SCALP_STYLES[self.style].varied(*factors), self.seed)
        clear_scene()
        add_mesh("Head", head.vertices, head.quads, plain_material("Skin", SKIN, 0.5, 0.3))
        add_curves("Hair", strands, bpy.context.scene.collection)


@dataclass(frozen=True)
class GroomFile:
    path: Path
    head: Path | None = None  # a mesh, for files that hold strands alone

    def __str__(self) -> str:
        return self.path.stem

    def build(self) -> None:
        open_groom(self.path, self.head, None, None)


@dataclass(frozen=True)
class Pose:
    style: Style  # whose light shades the strands
    yaw: float  # degrees; 180 is the back
    pitch: float  # degrees from which the camera looks down
    span: float  # pixels across the hair's longer side

    def view(self, snapshot: Snapshot) -> View:
        side, pitch = round(self.span / framing.FILL), np.radians(self.pitch)
        return framing.frame_hair(snapshot, np.array([0, -np.cos(pitch), np.sin(pitch)]), self.yaw, side, side)


@contextmanager
def opened(groom: Grown | GroomFile) -> Iterator[None]:
    """Replaces the scene that bpy has open."""
    with quiet(), stored_settings():
        groom.build()
        stage_scene(Path(str(groom)), lambda style: style, (64, 64), 0, False, True, True)
        yield


def draw(name: str, poses: list[Pose]) -> list[tuple[View, StrandFrame]]:
    """The open scene's largest groom in each pose."""

    def capture(depsgraph: bpy.types.Depsgraph) -> list[tuple[View, StrandFrame]]:
        scene, camera, drawn = SceneReader().read(depsgraph), StrandCamera(), []
        for pose in poses:
            snapshot = Snapshot([(part, pose.style) for part, _ in scene.hair], scene.solids)
            view = pose.view(snapshot)
            if not (frames := camera.capture(snapshot, view)):
                raise out_of_view(name)
            drawn.append((view, max((frame for _, frame in frames), key=lambda frame: frame.pixels.size)))
        return drawn

    return during_render(bpy.context.scene, capture)
