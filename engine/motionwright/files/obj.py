"""The surfaces of a Wavefront OBJ file, for a set or a seat. Its Y is taken to be up, and its unit a metre."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..sets.geometry import Mesh

MAX_BYTES = 1 << 30
"""More than the most triangles that a set may have take."""


def read_obj(path: Path) -> Mesh:
    if path.suffix.lower() != ".obj":
        raise InputError(f"{path} must be an .obj file. Blender's File > Export > Wavefront writes one.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB for a mesh.")
    vertices: list[tuple[float, float, float]] = []
    faces = []
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                match line.partition("#")[0].split():
                    case ["v", *numbers]:
                        x, y, z = map(float, numbers[:3])
                        vertices.append((x, y, z))
                    case ["f", *corners]:
                        # They count from 1, or back from the latest vertex.
                        indices = [int(corner.partition("/")[0]) for corner in corners]
                        faces.append(
                            [index - 1 if index >= 0 else len(vertices) + index for index in indices]
                        )
            except ValueError as error:
                raise InputError(
                    f"{path}, line {number}, is neither a vertex nor a face: {error}."
                ) from error
    return np.array(vertices).reshape(-1, 3), faces
