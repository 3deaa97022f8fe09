"""How much of the hands and forearms is inside the trunk, on every skinned test rig, with and without the volumes.

    python -m benchmarks.own_body [PART OF A RIG'S NAME ...]

The trunk is the convex hull of its vertices on Blender's evaluated mesh, so the hollow of a waist counts as inside.
"""

import sys
import time
from dataclasses import dataclass

import bpy
import numpy as np

from examples.studio import addon
from motionwright import Engine
from motionwright.threads import one_blas_thread

from .rig_scenes import LIMBS, expected_bones, open_rig
from .skins import FOREARMS_AND_HANDS, TRUNK, Skin, character_in_scene, depths_inside

PROMPTS = ("stand idle", "walk", "run", "wave")
_SECONDS = 3
_FRAMES_A_MEASURE = 4
"""The mesh is measured on one frame in this many, and the bones on all."""
_TIMED_RUNS = 2
_ENGINE = Engine()
_ARM_BONES = [limb for limb in LIMBS if limb.startswith(("forearm", "hand"))]


@dataclass(frozen=True)
class Figures:
    share_inside: float
    """Of the vertices, as a mean over the clip."""
    worst_share: float
    deepest: float
    """Metres at human scale."""
    jerk: float
    """Of elbows and wrists, as a mean, in m/s³ at human scale."""
    milliseconds: float
    """The engine's processor time for the whole clip."""


def _milliseconds(armature: bpy.types.Object, prompt: str) -> float:
    character = character_in_scene(armature)
    times = []
    for _ in range(_TIMED_RUNS):
        start = time.process_time()
        _ENGINE.generate(prompt, _SECONDS, fps=bpy.context.scene.render.fps, body=character)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def measure(armature: bpy.types.Object, skin: Skin, bones: list[str], prompt: str) -> Figures:
    scene = bpy.context.scene
    scene.frame_set(1)
    bpy.ops.motionwright.generate(prompt=prompt, seconds=_SECONDS, seed=0)
    depths = []
    heads = []
    for frame in range(_SECONDS * scene.render.fps):
        scene.frame_set(1 + frame)
        heads.append([armature.matrix_world @ armature.pose.bones[bone].head for bone in bones])
        if frame % _FRAMES_A_MEASURE == 0:
            vertices = skin.vertices()
            depths.append(depths_inside(vertices[skin.on(FOREARMS_AND_HANDS)], vertices[skin.on(TRUNK)]))
    shares = (np.array(depths) > 0).mean(1)
    jerks = np.linalg.norm(np.diff(np.array(heads), 3, axis=0), axis=-1) * scene.render.fps**3
    scale = skin.character.scale
    return Figures(
        shares.mean(),
        shares.max(),
        np.max(depths) / scale,
        jerks.mean() / scale,
        _milliseconds(armature, prompt),
    )


@one_blas_thread()
def main(wanted: list[str]) -> None:
    print("| Rig | Prompt | Inside | Worst frame | Deepest (cm) | Jerk (m/s³) | Time (ms) |")
    with addon():
        for rig, bones in expected_bones().items():
            if wanted and not any(part in rig for part in wanted):
                continue
            armature = open_rig(rig)
            skin = Skin(armature)
            if not skin.on(TRUNK).any():
                print(f"{rig} has no skinned trunk.")
                continue
            for prompt in PROMPTS:
                both = []
                for keeps_clear in (False, True):
                    armature.motionwright_keeps_clear = keeps_clear
                    both.append(measure(armature, skin, [bones[limb] for limb in _ARM_BONES], prompt))
                off, on = both
                print(
                    f"| {rig} | {prompt} | {off.share_inside:.1%} → {on.share_inside:.1%} "
                    f"| {off.worst_share:.1%} → {on.worst_share:.1%} "
                    f"| {off.deepest * 100:.1f} → {on.deepest * 100:.1f} | {off.jerk:.1f} → {on.jerk:.1f} "
                    f"| {off.milliseconds:.0f} → {on.milliseconds:.0f} |"
                )


if __name__ == "__main__":
    main(sys.argv[1:])
