"""Triangles in the world: those of a prop, and the level ones of the scene that it may be put on."""

from collections.abc import Collection

import bpy
import numpy as np

_HAS_FACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_LEVEL = 0.95
"""The least cosine of the slope of a surface."""
_MOST_SURFACES = 20_000
"""The largest are kept. A table top is among them in any scene."""
_MOST_FACES_OF_FURNITURE = 300_000
"""An object with more is a scan or a sculpt, and reading it for every take would be slow."""


def _triangles(thing: bpy.types.Object, T_world_object: np.ndarray) -> np.ndarray:
    """Those of an evaluated object, as (triangles, 3, 3)."""
    mesh = thing.data if thing.type == "MESH" else thing.to_mesh()
    if mesh is None:
        return np.zeros((0, 3, 3), np.float32)
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.reshape(-1))
    corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners.reshape(-1))
    thing.to_mesh_clear()
    in_world = np.einsum("ij,pj->pi", T_world_object[:3, :3], points) + T_world_object[:3, 3]
    return in_world[corners]


def family_of(prop: bpy.types.Object) -> list[bpy.types.Object]:
    return [prop, *prop.children_recursive]


def has_mesh(prop: bpy.types.Object) -> bool:
    return any(thing.type in _HAS_FACES or thing.instance_collection for thing in family_of(prop))


def prop_triangles(prop: bpy.types.Object) -> np.ndarray:
    """Those of the object, its children and its instances, with their modifiers."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    family = family_of(prop)
    own = [thing.evaluated_get(depsgraph) for thing in family if thing.type in _HAS_FACES]
    parts = [_triangles(thing, np.array(thing.matrix_world)) for thing in own]
    if any(thing.instance_collection for thing in family):
        parts += [
            _triangles(instance.object, np.array(instance.matrix_world))
            for instance in depsgraph.object_instances
            if instance.is_instance and instance.parent.original in family and instance.object.type == "MESH"
        ]
    return np.concatenate([np.zeros((0, 3, 3)), *parts])


def _is_furniture(thing: bpy.types.Object) -> bool:
    """Whether it is a mesh that is no part of a character."""
    if thing.type != "MESH" or len(thing.data.polygons) > _MOST_FACES_OF_FURNITURE:
        return False
    return not (thing.original.find_armature() or thing.parent_type == "BONE")


def _level_ones(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The level triangles, and twice their areas."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    is_level = abs(normals[:, 2]) > _LEVEL * areas
    return triangles[is_level], areas[is_level]


def _is_near(thing: bpy.types.Object, T_world_object: np.ndarray, places: np.ndarray, radius: float) -> bool:
    """Whether its bounding box comes within the radius of any of the places."""
    corners = (
        np.einsum("ij,pj->pi", T_world_object[:3, :3], np.array(thing.bound_box)) + T_world_object[:3, 3]
    )
    gaps = places - places.clip(corners.min(0), corners.max(0))
    return bool((np.linalg.norm(gaps, axis=1) < radius).any())


def level_surfaces(without: Collection[bpy.types.Object], places: np.ndarray, radius: float) -> np.ndarray:
    """The level triangles of all that is visible near the places, but for characters and these objects."""
    found = [_level_ones(np.zeros((0, 3, 3)))]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        if owner in without or not (_is_furniture(instance.object) and owner.visible_get()):
            continue
        T_world_object = np.array(instance.matrix_world)
        if _is_near(instance.object, T_world_object, places, radius):
            found.append(_level_ones(_triangles(instance.object, T_world_object)))
    triangles, areas = map(np.concatenate, zip(*found, strict=True))
    return triangles[np.argsort(-areas)[:_MOST_SURFACES]]
