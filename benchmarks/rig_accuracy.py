"""Every take onto every rig, measured on Blender's evaluated bones: `python -m benchmarks.rig_accuracy [RIG...]`."""

import sys
from pathlib import Path

import bpy
import numpy as np
from rich.console import Console
from rich.table import Table

from blender_addon.actions.sample import sample_pose
from blender_addon.actions.slots import assign, fcurves_of
from blender_addon.rigs.describe import describe_rig
from examples.studio import addon
from motionwright.files.formats import read_motion
from motionwright.rigs.character import Character
from motionwright.rigs.reading import Reading
from motionwright.rigs.retarget import at_rate, retarget

from .rig_scenes import LIMBS, expected_bones, open_rig, shared

_JOINTS = [
    f"{side}_{joint}"
    for side in ("left", "right")
    for joint in ["shoulder", "elbow", "wrist", "hip", "knee", "ankle"]
]
_SOURCE_BONES = [
    side + bone for side in ("Left", "Right") for bone in ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot")
]
_FPS = 30


def _heads(armature: bpy.types.Object, names: list[str], frames: np.ndarray) -> np.ndarray:
    pose = sample_pose(armature, frames.tolist())
    bones = [armature.pose.bones.find(name) for name in names]
    return (pose["world"][:, None] @ pose["matrices"][:, bones])[..., :3, 3]


def _directions(heads: np.ndarray) -> np.ndarray:
    """Of the eight limb segments."""
    segments = np.diff(heads.reshape(len(heads), 4, 3, 3), axis=2).reshape(len(heads), 8, 3)
    return segments / np.linalg.norm(segments, axis=-1, keepdims=True)


def _worst_angle(source: np.ndarray, target: np.ndarray) -> float:
    """In degrees, once the source is turned to face as the character does."""
    turn = np.angle(((target[..., 0] + 1j * target[..., 1]) * (source[..., 0] - 1j * source[..., 1])).sum())
    level = (source[..., 0] + 1j * source[..., 1]) * np.exp(1j * turn)
    turned = np.stack([level.real, level.imag, source[..., 2]], -1)
    return float(np.degrees(np.arccos((turned * target).sum(-1).clip(-1, 1))).max())


def _imported(path: Path) -> np.ndarray:
    """The take's limb directions as Blender's own importer has them."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_anim.bvh(filepath=str(path), update_scene_fps=True)
    armature, step = bpy.context.object, round(bpy.context.scene.render.fps / _FPS)
    last = armature.animation_data.action.frame_range[1]
    return _directions(_heads(armature, _SOURCE_BONES, np.arange(1, last + 0.5, step)))


def _retarget(path: Path, **options: object) -> None:
    bpy.ops.motionwright.retarget(directory=str(path.parent), files=[{"name": path.name}], **options)


def _measure(name: str, expected: dict[str, str], takes: dict[Path, np.ndarray]) -> list[str]:
    armature = open_rig(name)
    armature.motionwright_keeps_clear = False  # Arms that go round the body would count as errors.
    character = Character.from_message(describe_rig(armature))
    bones, limbs = character.bones, [expected[column] for column in LIMBS]
    mapped = [bones[joint] for joint in ("pelvis", "head", *_JOINTS)] == [
        expected["hips"],
        expected["head"],
        *limbs,
    ]
    feet = [bones[f"{side}_{joint}"] for side in ("left", "right") for joint in ("ankle", "foot")]
    angles, speeds, depths = [], [], []
    for path, source in takes.items():
        frames = np.arange(1, len(source) + 1)
        _retarget(path, plant=False)
        angles.append(_worst_angle(source, _directions(_heads(armature, limbs, frames))))
        _retarget(path)
        motion = retarget(at_rate(read_motion(path, Reading(keep_place=False)), _FPS), character)
        points = _heads(armature, feet, frames) / character.scale
        assert motion.contacts is not None
        planted = motion.contacts[1:] & motion.contacts[:-1]
        speeds += list(np.linalg.norm(np.diff(points, axis=0), axis=-1)[planted] * _FPS * 100)
        resting = character.to_world(motion.rest_positions[[7, 10, 8, 11]])[:, 2] / character.scale
        depths.append((resting - points[..., 2]).max() * 100)
    figures = (max(angles), np.mean(speeds), np.max(speeds), max(depths))
    return [name, "yes" if mapped else "NO", *(f"{f:.2f}" for f in figures), *_reduction(armature, character)]


def _reduction(armature: bpy.types.Object, character: Character) -> list[str]:
    walk, results = shared() / "takes/Female1_B03_Walk1.bvh", []
    ends = [bone for joint, bone in character.bones.items() if joint.endswith(("wrist", "ankle", "foot"))]
    start = armature.animation_data.action
    for reduce_keys in (False, True):
        # A clip starts where the rig stands, so both must start from the same pose.
        assign(armature, start)
        bpy.context.scene.frame_set(1)
        bpy.context.scene.motionwright_keys.reduce_keys = reduce_keys
        _retarget(walk)
        keys = sum(len(curve.keyframe_points) for curve in fcurves_of(armature))
        results.append((keys, _heads(armature, ends, np.arange(1, 231))))
    (dense, exact), (sparse, near) = results
    return [
        f"{sparse / dense:.0%}",
        f"{np.linalg.norm(near - exact, axis=-1).max() / character.scale * 1000:.1f}",
    ]


def main() -> None:
    headings = ("Limbs, worst °", "Planted, mean cm/s", "worst", "Sunk, cm", "Keys kept", "Within, mm")
    table = Table("Rig", "Mapped", *headings, box=None)
    with addon():
        takes = {path: _imported(path) for path in sorted((shared() / "takes").glob("*.bvh"))}
        for name, expected in expected_bones().items():
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                table.add_row(*_measure(name, expected, takes))
    Console(width=150).print(table)


if __name__ == "__main__":
    main()
