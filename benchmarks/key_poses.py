"""How many keys Fewer Keys leaves of ten-second takes, and how far Blender then plays them from the full ones.

python -m benchmarks.key_poses [RIG [PROMPT...]]
"""

import sys

import bpy
import numpy as np

from examples.studio import addon, quiet

from .rig_scenes import RIGIFY, open_rig

PROMPTS = ("walk", "run", "walk, then sit down, then wave", "boxing", "talk with gestures", "dance")
SECONDS = 10
_PLANTED_SPEED = 0.01
"""Metres a second. A toe that is slower in the full keys is planted."""


def _played(armature: bpy.types.Object, bones: list[str]) -> np.ndarray:
    """The world position of each bone's head on each frame, as Blender evaluates the rig."""
    scene = bpy.context.scene
    rows = []
    for frame in range(1, SECONDS * scene.render.fps + 1):
        scene.frame_set(frame)
        rows.append([armature.matrix_world @ armature.pose.bones[bone].head for bone in bones])
    return np.array(rows)


def _joint_bones(armature: bpy.types.Object) -> tuple[list[str], list[int]]:
    """The bones of the body's joints and of the fingers, and the places of the toes among them."""
    from blender_addon.rigs.describe import describe_rig
    from motionwright.rigs.character import Character

    character = Character.from_message(describe_rig(armature))
    joints = {joint: bone for joint, bone in character.bones.items() if joint != "root"}
    fingers = [character.armature.names[bone] for bone in character.calibration.fingers.flat if bone >= 0]
    toes = [place for place, joint in enumerate(joints) if joint.endswith("_foot")]
    return [*joints.values(), *fingers], toes


def _generated(armature: bpy.types.Object, prompt: str, reduce_keys: bool) -> list[bpy.types.FCurve]:
    """The curves of a take that is made from the rest pose."""
    from blender_addon.actions.slots import fcurves_of

    if armature.animation_data:
        armature.animation_data.action = None
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    bpy.context.scene.frame_set(1)
    bpy.context.scene.motionwright_keys.reduce_keys = reduce_keys
    with quiet():
        bpy.ops.motionwright.generate(prompt=prompt, seconds=SECONDS)
    return fcurves_of(armature)


def measure(armature: bpy.types.Object, prompt: str) -> str:
    bones, toes = _joint_bones(armature)
    curves = _generated(armature, prompt, reduce_keys=False)
    before = f"{sum(len(curve.keyframe_points) for curve in curves):,} keys on {len(curves)} curves"
    exact = _played(armature, bones)
    curves = _generated(armature, prompt, reduce_keys=True)
    near = _played(armature, bones)

    fps = bpy.context.scene.render.fps
    errors = np.linalg.norm(near - exact, axis=-1)
    exact_speeds, speeds = (
        np.linalg.norm(np.diff(heads[:, toes], axis=0), axis=-1) * fps for heads in (exact, near)
    )
    moving = [curve for curve in curves if len(curve.keyframe_points) > 1]
    frames = {key.co.x for curve in moving for key in curve.keyframe_points}
    return (
        f"{prompt}: {before} become {sum(len(curve.keyframe_points) for curve in curves):,} on {len(curves)} "
        f"({len(moving)} moving, {len({curve.group.name for curve in moving})} controls, {len(frames)} frames). "
        f"Worst {1000 * errors.max():.1f} mm ({bones[errors.max(0).argmax()]}), "
        f"planted toes {100 * speeds[exact_speeds < _PLANTED_SPEED].mean():.1f} cm/s"
    )


def main() -> None:
    rig, *prompts = sys.argv[1:] or [RIGIFY]
    with addon():
        with quiet():
            armature = open_rig(rig)
        for prompt in prompts or PROMPTS:
            print(measure(armature, prompt), flush=True)


if __name__ == "__main__":
    main()
