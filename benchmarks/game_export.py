"""Exports for game engines on rigs made elsewhere, played back by three.js: python -m benchmarks.game_export.

It needs MOTIONWRIGHT_SHARED, Node.js, and `npm install` in tests/readers.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from blender_addon.batch.exported_objects import objects_to_export
from examples.studio import addon

from .rig_scenes import expected_bones, open_rig

_PLAYER = Path(__file__).parents[1] / "tests/readers/play.js"
_FPS = 30
_UNITS_A_METRE = {"GODOT": 1, "UNITY": 1, "UNREAL": 100}
_PROMPTS = "walk (loop)\nturn around"


def _without_textures() -> None:
    """three.js decodes pictures only in a browser."""
    bpy.data.batch_remove(list(bpy.data.images))


def _heads_in_blender(armature: bpy.types.Object, bones: list[str]) -> np.ndarray:
    """(frames, bones, 3) of the playing action, in metres and with Y up."""
    first, last = map(round, armature.animation_data.action.frame_range)
    heads = []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        heads.append([armature.matrix_world @ armature.pose.bones[bone].head for bone in bones])
    return np.array(heads)[..., [0, 2, 1]] * (1, 1, -1) * bpy.context.scene.unit_settings.scale_length


def _skin_heights_in_blender(armature: bpy.types.Object) -> tuple[float, float]:
    """The lowest and the highest point of the meshes on this frame, in metres."""
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [thing.evaluated_get(graph) for thing in objects_to_export(armature) if thing.type == "MESH"]
    heights = [(mesh.matrix_world @ vertex.co).z for mesh in meshes for vertex in mesh.data.vertices]
    return min(heights), max(heights)


def _worst_millimetres(found: np.ndarray, expected: np.ndarray) -> float:
    """After the one shift and turn about the vertical that fit best, since a clip starts at the origin."""
    found, expected = (points - points.mean((0, 1)) for points in (found, expected))
    level_found, level_expected = (points[..., 0] + 1j * points[..., 2] for points in (found, expected))
    turn = np.exp(1j * np.angle(np.vdot(level_found, level_expected)))
    return 1000 * float(np.hypot(abs(level_found * turn - level_expected), (found - expected)[..., 1]).max())


def _played(target: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.motionwright.export_actions(directory=folder, target=target, one_file=True)
        (path,) = Path(folder).iterdir()
        return json.loads(subprocess.check_output(["node", _PLAYER, path, str(_FPS)]))


def _row(rig: str, bones: list[str]) -> str:
    armature = open_rig(rig)
    _without_textures()
    bpy.data.batch_remove(list(bpy.data.actions))
    bpy.ops.motionwright.generate_list(prompts=_PROMPTS)
    expected = _heads_in_blender(armature, bones)
    cells = []
    for target, units in _UNITS_A_METRE.items():
        file = _played(target)
        clip = file["clips"][armature.animation_data.action.name]
        found = np.array([clip["heads"][bone] for bone in bones]).swapaxes(0, 1) / units
        cells.append(" ".join([f"{_worst_millimetres(found, expected):.2f}", *set(file["problems"])]))
    skin = "no mesh"
    if clip["lastBounds"]:
        heights = np.array(clip["lastBounds"])[:, 1] / units
        skin = f"{1000 * abs(heights - _skin_heights_in_blender(armature)).max():.1f}"
    return f"| {rig} | {' | '.join(cells)} | {skin} |"


def main() -> None:
    print(f"| Worst joint, mm | {' | '.join(_UNITS_A_METRE)} | Skin's top or bottom |\n|---|---|---|---|---|")
    with addon():
        for rig, bones in expected_bones().items():
            print(_row(rig, list(bones.values())), flush=True)


if __name__ == "__main__":
    main()
