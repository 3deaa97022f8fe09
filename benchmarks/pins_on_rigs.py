"""Made-up pins on every rig, measured on Blender's evaluated bones: `python -m benchmarks.pins_on_rigs`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from examples.studio import addon

from .rig_scenes import expected_bones, open_rig

SECONDS, LEG_METRES, UP = 4, 0.82, Vector((0, 0, 1))


@dataclass(frozen=True)
class Task:
    name: str
    prompt: str
    bone: str
    seconds: tuple[float, float]
    location: Vector
    rotation: Quaternion | None = None


@dataclass(frozen=True)
class Result:
    millimetres: float
    """At human scale, as is the speed."""
    degrees: float
    planted: float
    """The ankles' mean speed, in cm/s, while they stay within 2 mm of their standing height."""


class Trial:
    """One rig, measured as it stands so that the pins are placed by its own size."""

    def __init__(self, rig: str, bones: dict[str, str], fps: int) -> None:
        self.armature, self.bones, self.fps = open_rig(rig), bones, fps
        bpy.context.scene.render.fps = fps
        bpy.ops.motionwright.generate(prompt="stand still", seconds=1)
        self.at = {part: self.matrix(part, 1).translation for part in bones}
        self.turn = self.matrix("hand_l", 1).decompose()[1]
        self.scale = self.limb("thigh_l", "shin_l", "foot_l") / LEG_METRES
        self.standing = self.ankles(1)[..., 2].min()

    def matrix(self, part: str, frame: int) -> Matrix:
        if frame != bpy.context.scene.frame_current:
            bpy.context.scene.frame_set(frame)
        return self.armature.matrix_world @ self.armature.pose.bones[self.bones[part]].matrix

    def ankles(self, seconds: int) -> np.ndarray:
        frames = range(1, seconds * self.fps + 1)
        return np.array([[self.matrix(part, f).translation for part in ("foot_l", "foot_r")] for f in frames])

    def limb(self, top: str, middle: str, end: str) -> float:
        return (self.at[top] - self.at[middle]).length + (self.at[middle] - self.at[end]).length

    def tasks(self) -> Iterator[Task]:
        at, metre, arm = self.at, self.scale, self.limb("upper_arm_l", "forearm_l", "hand_l")
        left = (at["thigh_l"] - at["thigh_r"]).xy.normalized().to_3d()
        ahead = left.cross(UP)
        floor = Vector((*at["upper_arm_r"].xy, at["foot_r"].z))
        yield Task(
            "high shelf", "reach up", "hand_r", (2, 2), at["upper_arm_r"] + arm * (0.85 * UP + 0.4 * ahead)
        )
        yield Task(
            "floor pick-up", "pick something up", "hand_r", (2, 2), floor + metre * (0.6 * ahead + 0.08 * UP)
        )
        yield Task("under a beam", "walk", "head", (2, 2), at["head"] + metre * (2.2 * ahead - 0.3 * UP))
        rail = at["upper_arm_l"] + arm * (0.3 * left - 0.6 * UP) + 1.5 * metre * ahead
        yield Task(
            "hand on a rail", "walk slowly", "hand_l", (1.8, 2.6), rail, Quaternion(left, -0.9) @ self.turn
        )

    def run(self, task: Task) -> Result:
        first, last = (round(seconds * self.fps) for seconds in task.seconds)
        bpy.context.scene.frame_set(1)
        turned = {"rotation": task.rotation} if task.rotation else {}
        bpy.ops.motionwright.add_pin(
            bone=self.bones[task.bone], frame=first, until=last, location=task.location, **turned
        )
        bpy.ops.motionwright.generate(prompt=task.prompt, seconds=SECONDS)
        bpy.data.batch_remove([thing for thing in bpy.data.objects if thing.motionwright_pin.armature])
        held = [self.matrix(task.bone, frame).decompose() for frame in range(first, last + 1)]
        miss = max((place - task.location).length for place, _, _ in held)
        angles = [turn.rotation_difference(task.rotation or turn).angle for _, turn, _ in held]
        ankles = self.ankles(SECONDS)
        down = abs(ankles[..., 2] - self.standing) < 0.002 * self.scale
        speeds = np.linalg.norm(np.diff(ankles, axis=0), axis=-1)[down[1:] & down[:-1]] * self.fps
        degrees = max(math.degrees(min(angle, math.tau - angle)) for angle in angles)
        return Result(1000 * miss / self.scale, degrees, float(100 * speeds.mean() / self.scale))


def main() -> None:
    with addon():
        for rig, bones in expected_bones().items():
            for fps in (24, 30):
                trial = Trial(rig, bones, fps)
                results = [(task.name, trial.run(task)) for task in trial.tasks()]
                cells = [
                    f"{name} {r.millimetres:.2f} mm {r.degrees:.2f}° {r.planted:.2f} cm/s"
                    for name, r in results
                ]
                print(f"{rig} at {fps} fps: {' | '.join(cells)}")


if __name__ == "__main__":
    main()
