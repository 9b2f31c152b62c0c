"""Finds the hair and the meshes in an evaluated scene, and reads again only what has changed."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np

from ..core.errors import HairlightError
from ..core.lights import Lights
from ..core.strands import MAX_POINTS, Strands, concatenate, mean_scale
from ..core.style import Style
from ..core.view import Matrix
from . import reading
from .geometry import Hair, Solid
from .grooms import Placed, Snapshot
from .lamps import SkyReader, feeding, read_lamp
from .settings import stored_style

# With more copies than this an object is a tuft to scatter, not a hairstyle: the copies are merged.
MOST_COPIES = 32
CURVES = -1  # in place of a particle system's index


@dataclass
class _Found:
    """One object's hair, as placed by one instancer."""

    hair: Hair
    style: Style
    name: str
    matrices: list[Matrix] = field(default_factory=list)


class SceneReader:
    def __init__(self, restyle: Callable[[Style], Style] = lambda style: style) -> None:
        """`restyle` changes the style that the scene stores for each groom."""
        self.restyle = restyle
        self._sky = SkyReader()
        self._shapes: dict[tuple, Any] = {}
        self._previous: dict[tuple, Any] = {}
        self._edited: set[int] = set()
        # The session ids of the objects found to have hair, each with the index of the particle system or CURVES.
        self.sources: set[tuple[int, int]] = set()
        self.with_meshes: set[int] = set()

    def note_edits(self, depsgraph: bpy.types.Depsgraph) -> None:
        """Call after every update of the depsgraph."""
        self._edited.update(u.id.original.session_uid for u in depsgraph.updates if u.is_updated_geometry)

    def note_edited(self, uids: Iterable[int]) -> None:
        self._edited.update(uids)

    def note_all_edited(self) -> None:
        self._edited.update(key[0] for key in self._shapes)

    def release(self) -> None:
        """Lets go of the geometry, and so of its GPU memory."""
        self._shapes, self._previous = {}, {}

    def read(self, depsgraph: bpy.types.Depsgraph) -> Snapshot:
        self._previous, self._shapes, self.sources, self.with_meshes = self._shapes, {}, set(), set()
        for_render = depsgraph.mode == "RENDER"
        solids, lamps = [], []

        def settings_of(evaluated: Any) -> Any:
            """A render animates only its own copies; a viewport's may lag behind the originals."""
            return evaluated if for_render else evaluated.original

        found: dict[tuple, _Found] = {}
        for instance in depsgraph.object_instances:
            drawn = instance.object
            source = instance.instance_object if instance.is_instance else drawn
            if drawn.type == "LIGHT":
                lamps.append(read_lamp(drawn.data, np.array(instance.matrix_world)))
            evaluated = [source, instance.parent] if instance.is_instance else [source]
            owners = [owner.original for owner in evaluated]
            role = next((owner.hairlight.role for owner in owners if owner.hairlight.role != "AUTO"), "AUTO")
            if role == "IGNORE" or drawn.type not in {"MESH", "CURVES", "CURVE"}:
                continue
            uid, matrix = source.original.session_uid, np.array(instance.matrix_world)
            # Animators hide an object by scaling it to nothing, and a broken driver can place it nowhere.
            if not matrix[:3, :3].any() or not np.isfinite(matrix).all():
                continue
            # Geometry that an object's nodes or bevel make comes as further instances of that object.
            if role != "SOLID" and drawn.data == source.data:
                for index, hair in self._hair_of(source, instance, role == "HAIR", for_render):
                    self.sources.add((uid, index))
                    key = uid, index, owners[-1].session_uid
                    if key not in found:
                        found[key] = _Found(
                            hair,
                            self.restyle(stored_style(*map(settings_of, (depsgraph.scene_eval, *evaluated)))),
                            f"{source.name}{index}{owners[-1].name}",
                        )
                    found[key].matrices.append(matrix)
            is_tube = source.type == "CURVE" and (uid, CURVES) in self.sources
            is_opaque = drawn.visible_camera if for_render else drawn.display_type not in {"WIRE", "BOUNDS"}
            is_surface = drawn.type == "MESH" and instance.show_self and not is_tube
            if is_surface and is_opaque and (solid := self._solid(source, drawn)):
                self.with_meshes.update(owner.session_uid for owner in owners)
                solids.append(Placed(solid, matrix, owners[-1].session_uid))
        placed = [(part, hair.style) for key, hair in found.items() for part in self._place(key, hair)]
        self._previous, self._edited = {}, set()
        if not any(style.light == "scene" for _, style in placed):
            return Snapshot(placed, solids)
        return Snapshot(placed, solids, Lights(tuple(lamps), self._sky.read(depsgraph.scene_eval.world)))

    def _cached(self, key: tuple, make: Callable[[Any], Any]) -> Any:
        """`key` starts with the object's session id. `make` is given the stale value, if there is one."""
        if key not in self._shapes:
            is_fresh = key in self._previous and key[0] not in self._edited
            self._shapes[key] = self._previous[key] if is_fresh else make(self._previous.get(key))
        return self._shapes[key]

    def _solid(self, source: bpy.types.Object, drawn: bpy.types.Object) -> Solid | None:
        def make(stale: Solid | None) -> Solid | None:
            # In Edit Mode the evaluated mesh is a wrapper that holds no arrays.
            is_wrapped = source.type == "MESH" and drawn.data == source.data and source.original.data.is_editmode
            arrays = reading.read_mesh(source.to_mesh() if is_wrapped else drawn.data)
            if is_wrapped:
                source.to_mesh_clear()
            return arrays and (stale if stale and stale.equals(*arrays) else Solid(*arrays))

        if len(drawn.material_slots) and all(_is_clear(slot.material) for slot in drawn.material_slots):
            return None
        # An object's own mesh moves in memory when it is evaluated again, so only those its nodes add go by address.
        address = None if drawn.data == source.data else drawn.data.as_pointer()
        return self._cached((source.original.session_uid, "mesh", address), make)

    def _hair(self, key: tuple, name: str, read: Callable[[], Strands | None]) -> Hair | None:
        def make(stale: Hair | None) -> Hair | None:
            strands = read()
            if strands is None or not len(strands := strands.drawable()):
                return None
            _check_size(name, len(strands.points))
            return stale if stale and stale.equals(strands) else Hair(strands, stale)

        return self._cached(key, make)

    def _hair_of(self, source: Any, instance: Any, forced: bool, for_render: bool) -> Iterator[tuple[int, Hair]]:
        uid = source.original.session_uid
        if for_render and not instance.object.visible_camera:
            return
        key: tuple = uid, CURVES, forced, source.original.hairlight.color_attribute
        if instance.show_self and (hair := self._hair(key, source.name, lambda: _curves_of(source, forced))):
            yield CURVES, hair
        for index, modifier in enumerate(source.modifiers if instance.show_particles else ()):
            if _is_particle_hair(modifier, for_render):
                read = lambda m=modifier: reading.read_particles(source, m.particle_system, for_render)  # noqa: E731
                if hair := self._hair((uid, index), source.name, read):
                    yield index, hair

    def _place(self, key: tuple, found: _Found) -> list[Placed[Hair]]:
        seed = zlib.crc32(found.name.encode(errors="replace")) % 1024 / 1024
        if len(found.matrices) <= MOST_COPIES:
            return [Placed(found.hair, matrix, key[2], seed) for matrix in found.matrices]
        matrices = np.array(found.matrices)
        merged_key = key[0], "merged", found.hair, matrices.tobytes()
        merged = self._hair(merged_key, found.name, lambda: _copies(found.hair.strands, matrices, found.name))
        return [Placed(merged, np.eye(4), key[2], seed)] if merged else []


def _check_size(name: str, points: int) -> None:
    if points > MAX_POINTS:
        raise HairlightError(f"The hair of {name} has {points:,} points, over the limit of {MAX_POINTS:,}.")


def _is_clear(material: bpy.types.Material | None) -> bool:
    """Fog, or a surface that lets all light through."""
    output = material and material.node_tree and material.node_tree.get_output_node("ALL")
    if not output:
        return False
    shader = feeding(output.inputs["Surface"])
    if shader is None:
        return bool(output.inputs["Volume"].is_linked)
    alpha = shader.inputs.get("Alpha")
    return shader.type == "BSDF_TRANSPARENT" or bool(alpha and not alpha.is_linked and alpha.default_value == 0)


def _is_particle_hair(modifier: Any, for_render: bool) -> bool:
    if modifier.type != "PARTICLE_SYSTEM" or not (modifier.show_render if for_render else modifier.show_viewport):
        return False
    settings = modifier.particle_system.settings
    is_shown = for_render or settings.display_method in {"RENDER", "PATH"}
    return bool(settings.type == "HAIR" and settings.render_type == "PATH" and is_shown)


def _curves_of(source: bpy.types.Object, forced: bool) -> Strands | None:
    dye = source.original.hairlight.color_attribute
    has_nodes = any(modifier.type == "NODES" for modifier in source.modifiers)
    if has_nodes and hasattr(source, "evaluated_geometry"):  # since Blender 4.5
        strands = _node_curves(source.evaluated_geometry(), source.name, dye)
    elif source.type == "CURVES" and len(source.data.points):
        strands = reading.read_curves(source.data, dye)
    elif source.type == "CURVE" and len(source.data.splines):
        curve = source.data
        is_outline = curve.dimensions == "2D" or curve.extrude or any(spline.use_cyclic_u for spline in curve.splines)
        if is_outline and not forced:
            return None
        is_deformed = len(source.modifiers) or source.original.data.shape_keys
        strands = (reading.read_tubes(source) if is_deformed else None) or reading.read_legacy_curve(curve)
    else:
        return None
    # A lone curve is a path or a cable.
    return strands if strands is not None and (forced or source.type == "CURVES" or len(strands) > 1) else None


def _node_curves(geometry: Any, name: str, dye: str) -> Strands | None:
    """The curves in a node tree's result, with its own instances; the depsgraph lists instanced objects."""
    parts = [reading.read_curves(geometry.curves, dye)] if geometry.curves and len(geometry.curves.points) else []
    for index, reference in enumerate(geometry.instance_references()):
        if isinstance(reference, bpy.types.GeometrySet) and (strands := _node_curves(reference, name, dye)):
            references, matrices = reading.read_instances(geometry.instances_pointcloud())
            parts.append(_copies(strands, matrices[references == index], name))
    return concatenate(parts) if parts else None


def _copies(strands: Strands, matrices: Matrix, name: str) -> Strands:
    _check_size(name, len(matrices) * len(strands.points))
    single = matrices.astype(np.float32)
    points = strands.points @ single[:, :3, :3].swapaxes(1, 2) + single[:, None, :3, 3]
    copies = Strands(points.reshape(-1, 3), np.tile(strands.counts, len(matrices)))
    if strands.dyes is not None:
        copies = replace(copies, dyes=np.tile(strands.dyes, (len(matrices), 1)))
    if strands.radii is None:
        return copies
    return replace(copies, radii=np.outer(mean_scale(single), strands.radii).ravel())
