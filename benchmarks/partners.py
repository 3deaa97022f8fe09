"""Two characters in contact, measured on Blender's evaluated meshes: made as partners, and each made alone.

    python -m benchmarks.partners [PROMPT ...]

Those made alone stand where the partners stood, and are given their own part as a prompt. Lengths are the scene's.
"""

import sys
import time
from dataclasses import dataclass
from itertools import combinations

import bpy
import numpy as np
from scipy.spatial import KDTree

from examples.studio import addon
from motionwright.body.skeleton import HUMAN
from motionwright.threads import one_blas_thread

from .pairs import MANNEQUIN, add_rig, select
from .skins import HEAD, TRUNK, Skin, depths_inside

CAST = {
    "man": ("ue_quaternius_male.glb", 1.0),
    "mannequin": (MANNEQUIN, 1.0),
    "knight": ("kaykit_knight.glb", 0.7),
    "child": ("cesiumman.glb", 0.85),
}
"""Each rig with its scale. They are 1.8, 1.7, 1.7 and 1.3 m tall."""
ALONE = {
    "shake hands": ("shake hands", "shake hands"),
    "punch": ("punch with the right hand", "stagger back from a punch"),
    "high five": ("high five", "high five"),
    "hug": ("hug someone", "hug someone"),
    "hand over": ("hand something over", "take something from someone"),
}

_PAIRS = [("man", "mannequin"), *combinations(("man", "knight", "child"), 2)]
_FPS = 30
_FRAMES_A_MEASURE = 3
"""The meshes are measured on one frame in this many, and the bones on all."""
_PARTS = [
    TRUNK,
    HEAD,
    *((joint,) for name in ("shoulder", "elbow", "hip", "knee") for joint in HUMAN.pair(name)),
]
"""Hands are left out, since fingers that close round one are inside its hull."""
_RIGHT_HAND = (HUMAN.index("right_wrist"),)
_NEAREST_VERTICES = 500
"""Of the other, to the middle of the hand, are searched for the gap."""
_PLANTED_METRES = 0.01
"""A toe that is this near to its lowest is on the floor."""


@dataclass(frozen=True)
class Figures:
    gap: float
    """The nearest that the first one's right hand comes to the other's skin."""
    deepest: float
    """Of any vertex of one, inside the convex hull of a part of the other."""
    skate: float
    jerk: float
    fist_speed: float
    """Of the first one's right wrist, as it arrives where it is nearest."""
    head_speed: float
    """Of the other's head, at most, in the next tenth of a second."""

    def cells(self) -> list[str]:
        in_cm = [f"{100 * value:.1f}" for value in (self.gap, self.deepest, self.skate)]
        return [*in_cm, f"{self.jerk:.0f}", f"{self.fist_speed:.1f}", f"{self.head_speed:.1f}"]


def _joints(armature: bpy.types.Object, skin: Skin) -> np.ndarray:
    bones = skin.character.bones
    names = [bones.get(joint) or bones[HUMAN.names[parent]] for joint, parent in _measured_joints()]
    return np.array([armature.matrix_world @ armature.pose.bones[name].head for name in names])


def _measured_joints() -> list[tuple[str, int]]:
    names = ("left_foot", "right_foot", "head", "left_elbow", "right_elbow", "left_wrist", "right_wrist")
    return [(name, HUMAN.parents[HUMAN.index(name)]) for name in names]


def _deepest(skins: list[Skin], vertices: list[np.ndarray]) -> float:
    return max(
        depths_inside(points, others[other.on(part)]).max()
        for points, other, others in zip(vertices, skins[::-1], vertices[::-1], strict=True)
        for part in _PARTS
    )


def measure(armatures: list[bpy.types.Object], skins: list[Skin], frame_count: int) -> Figures:
    joints = []
    gaps = []
    deepest = 0.0
    for frame in range(frame_count):
        bpy.context.scene.frame_set(1 + frame)
        joints.append(list(map(_joints, armatures, skins)))
        vertices = [skin.vertices() for skin in skins]
        hand = vertices[0][skins[0].on(_RIGHT_HAND)]
        other = vertices[1][np.linalg.norm(vertices[1] - hand.mean(0), axis=1).argsort()[:_NEAREST_VERTICES]]
        gaps.append(KDTree(other).query(hand)[0].min())
        if frame % _FRAMES_A_MEASURE == 0:
            deepest = max(deepest, _deepest(skins, vertices))

    tracks = np.array(joints)
    speeds = np.linalg.norm(np.diff(tracks, axis=0, prepend=tracks[:1]), axis=-1) * _FPS
    toe_heights = tracks[:, :, :2, 2]
    is_down = toe_heights < toe_heights.min(0) + _PLANTED_METRES
    nearest = int((np.array(gaps) <= min(gaps) + _PLANTED_METRES).argmax())
    return Figures(
        gap=min(gaps),
        deepest=deepest,
        skate=speeds[1:, :, :2][is_down[1:] & is_down[:-1]].mean(),
        jerk=np.linalg.norm(np.diff(tracks[:, :, 2:], 3, axis=0), axis=-1).mean() * _FPS**3,
        fist_speed=speeds[max(nearest - 1, 0) : nearest + 1, 0, -1].max(),
        head_speed=speeds[nearest : nearest + 1 + _FPS // 10, 1, 2].max(),
    )


def _timed_generate(**options: object) -> float:
    bpy.context.scene.frame_set(1)
    start = time.perf_counter()
    bpy.ops.motionwright.generate(**options)
    return time.perf_counter() - start


def _row(names: tuple[str, str], prompt: str) -> str:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = _FPS
    armatures = [
        add_rig(CAST[name][0], (x, 0, 0), CAST[name][1]) for name, x in zip(names, (0, 1), strict=True)
    ]
    skins = list(map(Skin, armatures))
    select(*armatures)
    seconds = _timed_generate(prompt=prompt)
    frame_count = round(armatures[0].animation_data.action.frame_range[1])
    together = measure(armatures, skins, frame_count)

    seconds_alone = 0.0
    for seed, (armature, own_prompt) in enumerate(zip(armatures, ALONE[prompt], strict=True)):
        select(armature)
        seconds_alone += _timed_generate(prompt=own_prompt, seconds=frame_count / _FPS, seed=seed)
    alone = measure(armatures, skins, frame_count)
    cells = zip([*alone.cells(), f"{seconds_alone:.2f}"], [*together.cells(), f"{seconds:.2f}"], strict=True)
    return " | ".join(
        ["", prompt, ", ".join(names), *(f"{before} → {after}" for before, after in cells), ""]
    ).strip()


@one_blas_thread()
def main(prompts: list[str]) -> None:
    print(
        "| Prompt | Pair | Gap (cm) | Deepest (cm) | Skate (cm/s) | Jerk (m/s³) | Hand (m/s) | Head (m/s) | Time |"
    )
    with addon():
        bpy.ops.motionwright.add_character()
        _timed_generate(prompt="walk")
        for prompt in prompts or ("shake hands", "punch"):
            for names in _PAIRS:
                print(_row(names, prompt))


if __name__ == "__main__":
    main(sys.argv[1:])
