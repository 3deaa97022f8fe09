"""A mug and a sword on three builds of character, as props and as objects that only hang from the hand.

    python -m benchmarks.held_props [PICTURE.jpg]

Depths are those of the prop's surface inside the convex hulls of the trunk, the head and each thigh, on Blender's
evaluated mesh. Without the feature, a pin brings the wrist to the mug, which then moves rigidly with the hand.
"""

import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from PIL import Image

from examples.studio import addon, quiet
from motionwright import Engine, Prop
from motionwright.body.skeleton import HIPS, JOINTS
from motionwright.directing.acting.props.grips import hand_size
from motionwright.directing.acting.props.sampling import surface_points
from motionwright.directing.acting.props.stances import body_size
from motionwright_training.evaluation.measures import jerk, skate

from . import prop_meshes
from .acting import RIGS
from .contact_sheet import HEIGHT, WIDTH, set_stage, shoot
from .rig_scenes import open_rig
from .skins import HEAD, TRUNK, Skin, depths_inside

_PROMPT = "walk, then pick up the mug, then sit down, then drink"
_SECONDS = 9
_PICK_UP = 70
_DRINKING_FROM = 170
"""The tilt is measured before this frame."""
_FRAMES_A_MEASURE = 3
_PICTURE_FRAMES = (40, 60, 70, 100, 150, 200, 225)


class _Stage:
    def __init__(self, rig: str) -> None:
        self.armature = open_rig(rig)
        self.skin = Skin(self.armature)
        self.character = self.skin.character
        self.size = self.character.scale * body_size(self.character)
        self._hand = self.character.bones["right_wrist"]

    def add(self, name: str, place: tuple[float, float, float], scale: float) -> bpy.types.Object:
        return prop_meshes.add_object(
            name.title(), getattr(prop_meshes, name)(), self.size * Vector(place), scale
        )

    def add_in_hands_size(self, name: str, place: tuple[float, float, float]) -> bpy.types.Object:
        return self.add(name, place, self.character.scale * hand_size(self.character, 1))

    def hand_at(self, frame: int) -> np.ndarray:
        bpy.context.scene.frame_set(frame)
        return np.array(self.armature.matrix_world @ self.armature.pose.bones[self._hand].matrix)

    def generate(self, prompt: str, seconds: float) -> None:
        bpy.context.scene.frame_set(1)
        bpy.ops.motionwright.generate(prompt=prompt, seconds=seconds)

    def report(self, title: str, prop: bpy.types.Object, T_hand_prop: np.ndarray, frames: range) -> None:
        """Prints the figures of a prop that has this place in the hand."""
        points = surface_points(getattr(prop_meshes, prop.name.lower())())[::10]
        parts = [self.skin.on(joints) for joints in (TRUNK, HEAD, *((hip,) for hip in HIPS))]
        bones = [self.character.bones.get(joint, self.character.bones["pelvis"]) for joint in JOINTS]
        depths = []
        tilts = []
        joints = []
        for frame in frames:
            T_world_prop = self.hand_at(frame) @ T_hand_prop
            joints.append(
                [self.armature.matrix_world @ self.armature.pose.bones[bone].head for bone in bones]
            )
            if frame < _DRINKING_FROM:
                tilts.append(np.degrees(Vector(T_world_prop[:3, 2]).angle((0, 0, 1))))
            if frame % _FRAMES_A_MEASURE == 0:
                vertices = self.skin.vertices()
                in_world = points @ T_world_prop[:3, :3].T + T_world_prop[:3, 3]
                depths += [depths_inside(in_world, vertices[part]).max() for part in parts if part.any()]
        positions = self.character.to_engine(np.array(joints))
        tilt = f"tilt {max(tilts):.0f} degrees, " if prop.name == "Mug" else ""
        print(
            f"  {title}: {tilt}deepest {100 * max(depths) / self.size:.1f} cm, skate {skate(positions, 30):.1f} cm/s, "
            f"jerk {jerk(positions, 30):.0f} m/s³. {bpy.context.scene.motionwright_shot.warnings}",
            file=sys.stderr,
        )

    def grip_of(self, prop: bpy.types.Object, frame: int) -> np.ndarray:
        return np.linalg.inv(self.hand_at(frame)) @ np.array(prop.matrix_world)


def _mug(rig: str, wants_pictures: bool) -> list[Image.Image]:
    stage = _Stage(rig)
    if wants_pictures:
        set_stage(stage.armature, stage.character)
    stage.add("table", (-0.2, -2, 0), stage.size)
    mug = stage.add_in_hands_size("mug", (-0.25, -1.75, 0.75))
    mug.rotation_euler.z = 2.4
    frames = range(_PICK_UP, _SECONDS * 30)
    bpy.ops.motionwright.add_prop(prop="Mug", bone="hand.R", frame=_PICK_UP)
    stage.generate(_PROMPT, _SECONDS)
    stage.report("Mug as a prop", mug, stage.grip_of(mug, _PICK_UP), frames)
    wrist = stage.hand_at(_PICK_UP)[:3, 3]
    with tempfile.TemporaryDirectory() as scratch, quiet():
        shots = _PICTURE_FRAMES if wants_pictures else ()
        pictures = [
            shoot(stage.armature, stage.character, frame, -1.1, Path(scratch, "a.png")) for frame in shots
        ]

    bpy.context.scene.frame_set(1)
    bpy.ops.motionwright.remove_pin(pin="Hold Mug")
    bpy.ops.motionwright.add_pin(bone=stage.character.bones["right_wrist"], frame=_PICK_UP, location=wrist)
    stage.generate(_PROMPT, _SECONDS)
    stage.report("Mug on a pinned hand", mug, stage.grip_of(mug, _PICK_UP), frames)
    return pictures


def _sword(rig: str) -> None:
    stage = _Stage(rig)
    sword = stage.add_in_hands_size("sword", (3, 3, 0))
    bpy.ops.motionwright.add_prop(prop="Sword", frame=1)
    stage.generate("run", 3)
    grip = stage.grip_of(sword, 1)
    stage.report("Sword as a prop, running", sword, grip, range(1, 91))
    bpy.ops.motionwright.remove_pin(pin="Hold Sword")
    stage.generate("run", 3)
    stage.report("Sword only parented", sword, grip, range(1, 91))


def _times() -> None:
    engine = Engine()
    mug, sword = (getattr(prop_meshes, name)()[..., [0, 2, 1]] * [1, 1, -1] for name in ("mug", "sword"))
    on_a_table = mug + np.array([-0.2, 0.75, 1.2])
    cases = {
        "no prop": [],
        "in hand": [Prop(sword)],
        "picked up": [Prop(on_a_table, frame=40)],
        "picked up and put down": [Prop(on_a_table, frame=40, until=100)],
    }
    for title, pins in cases.items():
        seconds = []
        for _ in range(3):
            start = time.process_time()
            engine.generate("stand idle", 4, fps=30, pins=pins)
            seconds.append(time.process_time() - start)
        print(f"Four seconds, {title}: {min(seconds):.2f} s of processor time", file=sys.stderr)


def main() -> None:
    rows = []
    with addon():
        for rig in RIGS:
            print(rig, file=sys.stderr)
            rows.append(_mug(rig, wants_pictures=len(sys.argv) > 1))
            _sword(rig)
    _times()
    if len(sys.argv) > 1:
        sheet = Image.new("RGB", (WIDTH * len(_PICTURE_FRAMES), HEIGHT * len(rows)))
        for row, pictures in enumerate(rows):
            for column, picture in enumerate(pictures):
                sheet.paste(picture, (column * WIDTH, row * HEIGHT))
        sheet.save(sys.argv[1])


if __name__ == "__main__":
    main()
