"""File > Import > Hair Strands, and dropping strand files on Blender."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty
from bpy_extras.io_utils import ImportHelper, poll_file_object_drop

from .capture.objects import add_curves
from .core.axes import AXES, guess_axes, life_size_scale, upright_matrix
from .core.errors import HairlightError
from .core.strand_files import STRAND_SUFFIXES, read_strands
from .core.strands import Strands

AUTOMATIC = "AUTO"
AXIS_ITEMS = [(AUTOMATIC, "Automatic", "Guess it from the shape of the hair"), *((axis, axis, "") for axis in AXES)]


class HAIRLIGHT_OT_import_strands(bpy.types.Operator, ImportHelper):
    """Add the strands of .hair, .data or .ply files as Curves objects"""

    bl_idname = "hairlight.import_strands"
    bl_label = "Import Hair Strands"
    bl_options = {"REGISTER", "UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"})
    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in STRAND_SUFFIXES), options={"HIDDEN"})
    up: EnumProperty(name="Up Axis", description="The file's axis that points to the top of the head", items=AXIS_ITEMS)
    front: EnumProperty(name="Front Axis", description="The file's axis along which the face looks", items=AXIS_ITEMS)
    life_size: BoolProperty(
        name="Life Size", description="Fit hair that is clearly not in metres to a human head", default=True
    )
    scale: FloatProperty(
        name="Scale", description="The factor to use instead of Life Size", default=1, min=1e-6, max=1e6, precision=4
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        for option in ("up", "front", "life_size"):
            self.layout.prop(self, option)
        row = self.layout.row()
        row.enabled = not self.life_size
        row.prop(self, "scale")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        # Dropped files come with their paths, and need only the options.
        return self.invoke_popup(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        names = [str(Path(self.directory, file.name)) for file in self.files if file.name] or [self.filepath]
        paths = [Path(bpy.path.abspath(name)) for name in names]
        try:
            # All are read before any is added, so that a failure leaves the scene as it was.
            grooms = [self._load(path) for path in paths]
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for selected in context.selected_objects:
            selected.select_set(False)
        for path, (strands, summary) in zip(paths, grooms, strict=True):
            groom = add_curves(path.stem, strands, context.collection)
            groom.select_set(True)
            context.view_layer.objects.active = groom
            self.report({"INFO"}, summary)
        return {"FINISHED"}

    def _load(self, path: Path) -> tuple[Strands, str]:
        """The strands, upright and scaled, and a line that says how."""
        strands = read_strands(path)
        up, front = guess_axes(strands, *(None if axis == AUTOMATIC else axis for axis in (self.up, self.front)))
        scale = life_size_scale(strands) if self.life_size else self.scale
        matrix = upright_matrix(strands, up, front)
        matrix[:3, :3] *= scale
        summary = f"{path.name}: {len(strands):,} strands, up {up}, front {front}, scale {scale:.4g}"
        return strands.transformed(matrix), summary


class HAIRLIGHT_FH_strands(bpy.types.FileHandler):
    bl_idname = "HAIRLIGHT_FH_strands"
    bl_label = "Hair Strands"
    bl_import_operator = HAIRLIGHT_OT_import_strands.bl_idname
    # Most .ply files are meshes, which Blender's own importer takes.
    bl_file_extensions = ".hair;.data"

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return poll_file_object_drop(context)


CLASSES = (HAIRLIGHT_OT_import_strands, HAIRLIGHT_FH_strands)


def menu_entry(self: bpy.types.Menu, context: bpy.types.Context) -> None:
    self.layout.operator(HAIRLIGHT_OT_import_strands.bl_idname, text=f"Hair Strands ({', '.join(STRAND_SUFFIXES)})")


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(menu_entry)
