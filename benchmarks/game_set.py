"""A hero's 38 clips, made from a saved set on a skinned character with props, and rendered to be judged.

python -m benchmarks.game_set FOLDER [CLIP...]
"""

import sys
import time
from pathlib import Path

import bpy
import numpy as np

from examples.studio import addon

from . import prop_meshes
from .pose_sheets import Row, render_sheet
from .rig_scenes import expected_bones, open_rig

RIG = "ue_quaternius_male.glb"
SET = Path(__file__).parents[1] / "examples" / "hero_moves.json"

_VIEWS = {
    "forward": 80,
    "forward left": 20,
    "left": 0,
    "back left": 20,
    "back": 80,
    "back right": -20,
    "right": 0,
    "forward right": -20,
}
"""From where each direction of a gait shows its faults best."""
CLIPS = [
    *(Row(f"{gait} {direction}", view) for gait in ("walk", "run") for direction, view in _VIEWS.items()),
    *(Row(name, 20) for name in ("idle", "look around", "idle turn left 90", "idle turn right 180")),
    *(
        Row(name, 80)
        for name in ("walk start forward", "walk stop forward", "jump", "running jump", "dodge roll")
    ),
    *(Row(name, -50) for name in ("spell", "bow", "combat idle", "sword combo", "rifle aim", "reload")),
    Row("chest hit", 70),
    Row("head hit", 20),
    *(Row(name, 70) for name in ("backward death", "forward death", "ladder", "swim", "crate")),
]
_ROWS_A_SHEET = 6


def bow() -> np.ndarray:
    """It stands on one tip, and shoots along -Y."""
    heights = np.linspace(0, 1.3, 7)
    points = [(0, -0.16 * np.sin(np.pi * height / 1.3), height) for height in heights]
    limbs = [prop_meshes.tube(points[n], points[n + 1], 0.014) for n in range(len(points) - 1)]
    return np.concatenate([*limbs, prop_meshes.tube(points[0], points[-1], 0.003)])


def _add_prop(armature: bpy.types.Object, name: str, triangles: np.ndarray, hand: str) -> None:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(
        triangles.reshape(-1, 3).tolist(), [], np.arange(3 * len(triangles)).reshape(-1, 3).tolist()
    )
    prop = bpy.data.objects.new(name, mesh)
    prop.location.x = 3
    bpy.context.scene.collection.objects.link(prop)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.motionwright.add_prop(prop=name, hand=hand, frame=1)


def open_hero() -> bpy.types.Object:
    """The character, with its props and the set."""
    armature = open_rig(RIG)
    _add_prop(armature, "Sword", prop_meshes.sword(), "RIGHT")
    _add_prop(armature, "Rifle", prop_meshes.rifle(), "RIGHT")
    _add_prop(armature, "Bow", bow(), "LEFT")
    bpy.context.view_layer.objects.active = armature
    bpy.context.scene.motionwright_keys.root_motion = "root"
    bpy.ops.motionwright.open_move_set(filepath=str(SET))
    return armature


def main() -> None:
    folder = Path(sys.argv[1])
    rows = [row for row in CLIPS if not sys.argv[2:] or row.action in sys.argv[2:]]
    with addon():
        armature = open_hero()
        started = time.perf_counter()
        for label in [move.label for move in bpy.context.scene.motionwright_move_set.moves]:
            if any(row.action.startswith(label) for row in rows):
                bpy.ops.motionwright.make_move_set(move=label)
        print(f"Made in {time.perf_counter() - started:.0f} s.")
        for first in range(0, len(rows), _ROWS_A_SHEET):
            path = folder / f"sheet {first // _ROWS_A_SHEET + 1}.png"
            render_sheet(armature, expected_bones()[RIG]["hips"], rows[first : first + _ROWS_A_SHEET], path)


if __name__ == "__main__":
    main()
