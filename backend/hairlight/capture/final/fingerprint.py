"""A hash of all that a frame shows, as evaluated for the render. The bytes of a .blend differ with every save."""

import hashlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..headless import Seek, during_shutter
from .exposure import Moments, Restyle

# Data that acts only through the geometry, which is hashed itself.
INDIRECT = {"ACTION", "ARMATURE", "KEY", "MESH", "CURVES", "POINTCLOUD", "CURVE", "LATTICE", "TEXT"}
# Properties that do not change the picture, or do so only through the geometry or the hair's styles.
IGNORED = frozenset(
    """rna_type original tag use_fake_user use_extra_user preview asset_data library override_library animation_data
    select hide_select location location_absolute width height internal_links show_options show_preview
    frame_start frame_end frame_step frame_preview_start frame_preview_end use_preview_range use_overwrite cursor
    tool_settings transform_orientation_slots keying_sets keying_sets_all sequence_editor depsgraph layer_collection
    objects all_objects modifiers particle_systems constraints pose soft_body vertex_groups motion_path hairlight
    pixels render_slots packed_files filepath_raw interface""".split()  # noqa: SIM905
)
EDITING = (".select", ".hide", ".sculpt", ".vs.", ".es.", ".pn.", ".uv_select")
FIELDS = ("vector", "color", "value")
KINDS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}


def fingerprint(scene: bpy.types.Scene, restyle: Restyle, *extras: object) -> str:
    """Of the current frame, and of `extras` by their text."""
    digest, moments = _Digest(), Moments(scene, restyle)
    digest.add((bpy.app.version, scene.render.engine, extras))

    def read(depsgraph: bpy.types.Depsgraph, seek: Seek) -> None:
        with moments.within(depsgraph, seek):
            for time in (None, *moments.shutter):
                snapshot, view, lens = moments.at(time)
                digest.add((view, lens, [(part.shape.strands, part.matrix, style) for part, style in snapshot.hair]))
                digest.add_scene(depsgraph)

    during_shutter(scene, read)
    return digest.hash.hexdigest()


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()

    def add(self, value: Any) -> None:
        if isinstance(value, np.ndarray | bytes):
            self.hash.update(value if isinstance(value, bytes) else value.tobytes())
        elif is_dataclass(value):
            self.add([getattr(value, field.name) for field in fields(value)])
        elif isinstance(value, list | tuple):
            for item in value:
                self.add(item)
        else:
            self.hash.update(ascii(sorted(value) if isinstance(value, set) else value).encode() + b",")

    def add_scene(self, depsgraph: bpy.types.Depsgraph) -> None:
        seen: set[int] = set()
        for instance in depsgraph.object_instances:
            self.add((instance.object.name, np.array(instance.matrix_world), instance.show_self))
            data = instance.object.data
            if hasattr(data, "attributes") and data.as_pointer() not in seen:
                seen.add(data.as_pointer())
                self._add_geometry(data)
        for block in sorted(depsgraph.ids, key=lambda block: (block.id_type, block.name_full)):
            if block.id_type not in INDIRECT:
                self._add_struct(block, set())
                self.add([(name, np.array(v).tolist()) for name, v in block.items() if _is_numeric(v)])

    def _add_geometry(self, data: Any) -> None:
        self.add([material and material.name for material in data.materials])
        for attribute in sorted(data.attributes, key=lambda attribute: attribute.name):
            if attribute.name.startswith(EDITING) or not len(attribute.data):
                continue
            known = attribute.data[0].bl_rna.properties
            field = next(known[name] for name in FIELDS if name in known)
            if field.type in KINDS:
                values: np.ndarray = np.empty(len(attribute.data) * max(field.array_length, 1), KINDS[field.type])
                attribute.data.foreach_get(field.identifier, values)
                self.add((attribute.name, values))

    def _add_struct(self, struct: Any, seen: set[Any]) -> None:
        if isinstance(struct, bpy.types.PackedFile):
            return self.add(bytes(struct.data))
        seen.add((struct.as_pointer(), struct.bl_rna.identifier))
        for known in struct.bl_rna.properties:
            name = known.identifier
            is_placing = name == "location" and not isinstance(struct, bpy.types.Node)  # such as a curve's point
            if (name in IGNORED and not is_placing) or name.startswith("active"):
                continue
            if known.type in {"POINTER", "COLLECTION"}:
                value = getattr(struct, name)
                for item in value if known.type == "COLLECTION" else [value]:
                    self._add_pointed(item, seen)
            elif known.is_readonly:
                continue
            elif name == "filepath":
                self._add_file(struct)
            else:
                value = getattr(struct, name)
                self.add(np.array(value) if getattr(known, "is_array", False) else value)

    def _add_pointed(self, item: Any, seen: set[Any]) -> None:
        is_block = isinstance(item, bpy.types.ID) and not item.is_embedded_data
        if item is None or is_block or (item.as_pointer(), item.bl_rna.identifier) in seen:
            self.add(getattr(item, "name", None))
        elif isinstance(item, bpy.types.NodeSocket):  # whose pointers lead all round the tree
            self.add(item.identifier)
            value = getattr(item, "default_value", None)
            self.add(value.name if isinstance(value, bpy.types.ID) else np.array(value).tolist())
        else:
            self._add_struct(item, seen)

    def _add_file(self, struct: Any) -> None:
        """Where the output goes is not part of the picture."""
        if struct.filepath and not isinstance(struct, bpy.types.RenderSettings | bpy.types.BakeSettings):
            path = Path(bpy.path.abspath(struct.filepath, library=struct.id_data.original.library)).resolve()
            files = sorted(path.parent.glob(path.name.replace("<UDIM>", "*"))) if "<UDIM>" in path.name else [path]
            self.add([(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()])


def _is_numeric(value: Any) -> bool:
    """A custom property that a shader may read."""
    return isinstance(value, int | float) or hasattr(value, "typecode")
