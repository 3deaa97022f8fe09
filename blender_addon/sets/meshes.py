"""Objects as Blender evaluates them, with their modifiers and instances, as one list of triangles in the world."""

from dataclasses import dataclass, field

import bpy
import numpy as np

from ..engine.bundle import wire
from ..errors import UserError

_WITH_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


@dataclass(frozen=True)
class Meshes:
    vertices: np.ndarray
    triangles: np.ndarray
    sources: frozenset[int]
    """The `session_uid` of every object and collection that they came from."""


@dataclass
class _Copies:
    """One mesh, and everywhere that it stands."""

    vertices: np.ndarray
    triangles: np.ndarray
    places: list[np.ndarray] = field(default_factory=list)


def _arrays(mesh: bpy.types.Mesh | None) -> _Copies:
    if mesh is None or not len(mesh.polygons):
        return _Copies(np.zeros((0, 3), np.float32), np.zeros((0, 3), np.int32))
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.attributes["position"].data.foreach_get("vector", vertices.ravel())
    corner_vertices = np.empty(len(mesh.loops), np.int32)
    mesh.attributes[".corner_vert"].data.foreach_get("value", corner_vertices)
    if len(corner_vertices) == 3 * len(mesh.polygons):
        return _Copies(vertices, corner_vertices.reshape(-1, 3))
    corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("loops", corners.ravel())
    return _Copies(vertices, corner_vertices.take(corners))


def _converted(evaluated: bpy.types.Object) -> _Copies:
    try:
        return _arrays(evaluated.to_mesh())
    finally:
        evaluated.to_mesh_clear()


def _joined(all_copies: list[_Copies], sources: set[int], what: str) -> Meshes:
    count = sum(len(copies.triangles) * len(copies.places) for copies in all_copies)
    if count > wire.sets.MAX_TRIANGLES:
        raise UserError(
            f"{what} has {count:,} triangles, and the limit is {wire.sets.MAX_TRIANGLES:,}. "
            "Choose a collection of simpler stand-ins."
        )
    vertices = [np.zeros((0, 3), np.float32)]
    triangles = [np.zeros((0, 3), np.int32)]
    start = 0
    for copies in all_copies:
        T_world_mesh = np.array(copies.places, np.float32)
        placed = (
            np.einsum("cij,jv->civ", T_world_mesh[:, :3, :3], copies.vertices.T.copy())
            + T_world_mesh[:, :3, 3:]
        )
        starts = start + len(copies.vertices) * np.arange(len(T_world_mesh), dtype=np.int32)
        vertices.append(placed.swapaxes(1, 2).reshape(-1, 3))
        triangles.append((copies.triangles + starts[:, None, None]).reshape(-1, 3))
        start += len(vertices[-1])
    return Meshes(np.concatenate(vertices), np.concatenate(triangles), frozenset(sources))


def meshes_of(things: list[bpy.types.Object], what: str) -> Meshes:
    """The objects' surfaces on the current frame. `what` names them in a message."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    wanted = {thing.session_uid for thing in things}
    sources = set(wanted)
    by_mesh: dict[int, _Copies] = {}
    # Whatever has a surface, such as a curve or a text, shows up here as a mesh or as an instance of one.
    for instance in depsgraph.object_instances:
        shown = instance.object
        owner = instance.parent if instance.is_instance else shown
        if owner.original.session_uid not in wanted:
            continue
        original = shown.original
        sources.add(original.session_uid)
        for instancer in (owner.original, original):
            if instancer.instance_collection:
                sources.add(instancer.instance_collection.session_uid)
        if shown.type == "MESH" and instance.show_self:
            key = shown.data.as_pointer()
            if key not in by_mesh:
                by_mesh[key] = _converted(shown) if original.mode == "EDIT" else _arrays(shown.data)
            by_mesh[key].places.append(np.array(instance.matrix_world))

    all_copies = list(by_mesh.values())
    for thing in things:
        evaluated = thing.evaluated_get(depsgraph)
        if thing.type in _WITH_SURFACES and not thing.visible_get() and evaluated.is_evaluated:
            all_copies.append(_converted(evaluated))
            all_copies[-1].places.append(np.array(evaluated.matrix_world))
    return _joined(all_copies, sources, what)
