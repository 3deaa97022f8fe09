"""The benchmarks' props in the engine's axes, and as objects in Blender."""

import numpy as np

from benchmarks import prop_meshes
from motionwright.body import quaternions


def lying(name, at=(0, 0, 0), turn=(0, 0, 0), scale=1):
    """The triangles of a prop, Y up, turned by a rotation vector and then moved."""
    y_up = getattr(prop_meshes, name)()[..., [0, 2, 1]] * [1, 1, -1]
    return quaternions.rotate(quaternions.exp(np.array(turn, float)), scale * y_up) + at
