"""The points along a curve that is a character's path."""

import bpy
import numpy as np

from ..errors import UserError


def path_points(curve: bpy.types.Object) -> np.ndarray:
    """(points, 3) in the curve's own space, along it as Blender draws it without any bevel."""
    if curve.type != "CURVE" or len(curve.data.splines) != 1:
        raise UserError(f'The path "{curve.name}" must be a curve of exactly one spline.')
    curve.update_from_editmode()
    data = curve.data.copy()
    bare = bpy.data.objects.new("Path", data)
    try:
        data.bevel_mode = "ROUND"
        data.bevel_depth = 0
        data.extrude = 0
        data.dimensions = "3D"
        points = [tuple(vertex.co) for vertex in bare.to_mesh().vertices]
    finally:
        bpy.data.batch_remove([bare, data])
    if len(points) < 2:
        raise UserError(f'The path "{curve.name}" needs at least two points.')
    if curve.data.splines[0].use_cyclic_u:
        points.append(points[0])
    return np.array(points)


def points_along(points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The places at these shares of the way along a line through the points."""
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    distances = np.concatenate([[0], steps.cumsum()])
    return np.column_stack([np.interp(shares * distances[-1], distances, axis) for axis in points.T])


def transformed(T_world_object: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The points in the world. There is one matrix for them all, or one for each."""
    return (T_world_object[..., :3, :3] @ points[..., None])[..., 0] + T_world_object[..., :3, 3]
