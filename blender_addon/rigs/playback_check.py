"""Checking a new action on Blender's own evaluation of the rig, since the engine follows only some constraints."""

import bpy
import numpy as np

from ..actions.audition import auditioning
from ..engine.bundle import wire


def playback_notes(
    armature: bpy.types.Object, action: bpy.types.Action, curves: wire.rig.Curves, first_frame: float
) -> list[str]:
    """A note if the rig's constraints or drivers take a bone far from where the action's `curves` should put it."""
    check = curves.get("check")
    if check is None:
        return []
    scene = bpy.context.scene
    frame_shown = (scene.frame_current, scene.frame_subframe)
    with auditioning(armature, action):
        try:
            _show(scene, *divmod(first_frame + curves["frames"] - 1, 1))
            heads = np.array([armature.pose.bones[name].head for name in check["bones"]])
        finally:
            _show(scene, *frame_shown)

    distances = np.linalg.norm(heads - check["heads"], axis=1)
    worst = int((distances / check["tolerances"]).argmax())
    if distances[worst] <= check["tolerances"][worst]:
        return []
    centimetres = 100 * distances[worst] * armature.matrix_world.median_scale
    return [
        f"A constraint or a driver of {armature.name} takes {check['bones'][worst]} "
        f"{centimetres:.0f} cm from where the motion has it."
    ]


def _show(scene: bpy.types.Scene, frame: float, subframe: float) -> None:
    scene.frame_set(int(frame), subframe=subframe)
