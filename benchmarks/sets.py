"""What a set of a million triangles adds to a clip: once, and each time after."""

from collections.abc import Iterator
from itertools import count

import bpy
import numpy as np

from examples.studio import addon
from motionwright import Engine, Route

from .timing import Case

_CELLS = 707
"""Along each side of the ground, at two triangles a cell."""
_METRES = 20
_SECONDS = 5
_WAYPOINT = (3, 4.5)


def _ground() -> tuple[np.ndarray, np.ndarray]:
    """Rolling, rough ground with Y up, and a rock between the origin and the waypoint."""
    x, z = np.meshgrid(*[np.linspace(-_METRES / 2, _METRES / 2, _CELLS + 1)] * 2, indexing="ij")
    rock = 1.2 * (np.hypot(x - 1.5, z - 2.2) < 0.5)
    y = 0.1 * np.sin(z) * np.cos(x) + 0.003 * np.sin(40 * x) + rock
    corner = (np.arange(_CELLS)[:, None] * (_CELLS + 1) + np.arange(_CELLS)).ravel()
    opposite = corner + _CELLS + 2
    triangles = np.r_[np.c_[corner, corner + 1, opposite], np.c_[corner, opposite, opposite - 1]]
    return np.stack([x, y, z], -1).reshape(-1, 3), triangles


def _python_cases(engine: Engine, name: str, pins: list[Route]) -> Iterator[Case]:
    seeds = count()
    vertices, triangles = _ground()

    def generate(in_the_set: bool = True) -> None:
        meshes = [(vertices, triangles)] if in_the_set else None
        engine.generate("walk", _SECONDS, next(seeds), fps=30, pins=pins, set=meshes)

    def in_a_changed_set() -> None:
        vertices[0, 1] += 0.001
        generate()

    yield Case(f"{name}, no set", "Python", lambda: generate(in_the_set=False), repeats=9)
    yield Case(f"{name}, new set", "Python", in_a_changed_set, f"{name}, no set", repeats=3)
    yield Case(f"{name}, same set", "Python", generate, f"{name}, no set", repeats=9)


def _add_ground() -> bpy.types.Object:
    vertices, triangles = _ground()
    mesh = bpy.data.meshes.new("Ground")
    mesh.from_pydata(vertices[:, [0, 2, 1]] * (1, -1, 1), [], triangles)
    ground = bpy.data.objects.new("Ground", mesh)
    collection = bpy.data.collections.new("Set")
    collection.objects.link(ground)
    bpy.context.scene.collection.children.link(collection)
    return ground


def _blender_cases() -> Iterator[Case]:
    with addon():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.context.scene.render.fps = 30
        ground = _add_ground()
        bpy.ops.motionwright.add_character()
        armature = bpy.context.object
        bpy.ops.motionwright.add_waypoint(frame=_SECONDS * 30, location=(_WAYPOINT[0], -_WAYPOINT[1], 0))
        bpy.context.view_layer.objects.active = armature
        seeds = count()

        def generate(name: str = "") -> None:
            bpy.ops.motionwright.generate(prompt="walk", seconds=_SECONDS, seed=next(seeds), set=name)

        def in_a_changed_set() -> None:
            ground.location.z += 0.001
            generate("Set")

        yield Case("Generate round a rock, no set", "Blender", generate, repeats=9)
        yield Case(
            "Generate round a rock, new set", "Blender", in_a_changed_set, "Generate round a rock, no set", 3
        )
        yield Case(
            "Generate round a rock, same set",
            "Blender",
            lambda: generate("Set"),
            "Generate round a rock, no set",
            9,
        )


def cases() -> Iterator[Case]:
    engine = Engine("cpu")
    yield from _python_cases(engine, "walk in the open", [])
    yield from _python_cases(engine, "walk round a rock", [Route([_WAYPOINT], [_SECONDS * 30 - 1])])
    yield from _blender_cases()
