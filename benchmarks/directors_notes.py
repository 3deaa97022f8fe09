"""Six notes that a director gives on a take, each carried out in Blender, measured and drawn.

python -m benchmarks.directors_notes SHEET.jpg [RIG]

Each row of the sheet shows the same moments of a take before and after its note.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from mathutils import Quaternion
from PIL import Image, ImageDraw

from examples.studio import addon, quiet

from .contact_sheet import set_stage, shoot
from .rig_scenes import open_rig

_RIG = "ue_quaternius_male.glb"
_SECONDS = 3
_EDITED_FRAME = 45
_EDIT_DEGREES = 69
_PLANTED_SPEED = 0.05
"""Metres a second."""

ops = bpy.ops.motionwright


@dataclass(frozen=True)
class Played:
    """A take as Blender plays it, in metres."""

    joints: dict[str, np.ndarray]
    fps: float
    arm: Quaternion
    """The right upper arm's own rotation on the edited frame."""

    def speeds(self, joint: str) -> np.ndarray:
        return np.linalg.norm(np.diff(self.joints[joint], axis=0), axis=1) * self.fps

    @property
    def travel_speed(self) -> float:
        hips = self.joints["pelvis"][:, :2]
        return float(np.linalg.norm(hips[-1] - hips[0]) / (len(hips) - 1) * self.fps)

    @property
    def planted_share(self) -> float:
        """Of the frames, those on which a toe or an ankle stands still."""
        feet = ("left_foot", "right_foot", "left_ankle", "right_ankle")
        return float((np.min([self.speeds(joint) for joint in feet], axis=0) < _PLANTED_SPEED).mean())

    def __str__(self) -> str:
        hand = self.joints["right_wrist"] - self.joints["pelvis"] * (1, 1, 0)
        elbows = np.linalg.norm(self.joints["left_elbow"] - self.joints["right_elbow"], axis=1).mean()
        return (
            f"{len(hand)} frames, {self.travel_speed:.2f} m/s, head at {self.joints['head'][:, 2].mean():.2f} m, "
            f"hand range {np.linalg.norm(np.ptp(hand, axis=0)):.2f} m, "
            f"hand peak {self.speeds('right_wrist').max():.1f} m/s, "
            f"elbows {elbows:.2f} m apart, a foot still on {self.planted_share:.0%} of frames"
        )


@dataclass(frozen=True)
class Note:
    words: str
    prompt: str
    carry_out: Callable[[], object]
    side: float = np.pi / 2
    """Radians from the character's front to the camera."""
    edits_arm: bool = False


def _more_tired() -> None:
    ops.more_like_this(prompt="tired", variations=1)
    ops.adjust(speed=0.85, stride=0.8, energy=0.6)


NOTES = (
    Note("Faster", "walk", lambda: ops.adjust(speed=1.25)),
    Note("More tired", "walk", _more_tired),
    Note("Bigger", "throw a ball", lambda: ops.adjust(size=1.5), -np.pi / 2),
    Note("Arms out", "walk", lambda: ops.adjust(arm_spacing=20), 0.2),
    Note(
        "Keep my edit", "walk", lambda: ops.regenerate(prompt="sneak", frame_start=1, frame_end=90), 0.6, True
    ),
    Note("At 0.8 m/s", "walk", lambda: ops.adjust(travel_speed=0.8)),
    Note("At 1.8 m/s", "walk", lambda: ops.adjust(travel_speed=1.8)),
)


def _played(armature: bpy.types.Object, bones: dict[str, str]) -> Played:
    scene = bpy.context.scene
    rows = []
    for frame in range(1, round(armature.animation_data.action.frame_range[1]) + 1):
        scene.frame_set(frame)
        rows.append([armature.matrix_world @ armature.pose.bones[bone].head for bone in bones.values()])
    scene.frame_set(_EDITED_FRAME)
    arm = armature.pose.bones[bones["right_shoulder"]].matrix_basis.to_quaternion()
    return Played(dict(zip(bones, np.swapaxes(rows, 0, 1), strict=True)), scene.render.fps, arm)


def _raise_arm(bone: bpy.types.PoseBone) -> None:
    bpy.context.scene.frame_set(_EDITED_FRAME)
    bone.rotation_quaternion = bone.rotation_quaternion @ Quaternion((1, 0, 0), np.radians(_EDIT_DEGREES))
    bone.keyframe_insert("rotation_quaternion")


def _row(note: Note, rig: str, folder: Path) -> np.ndarray:
    """The pictures of the note side by side, whose figures are printed."""
    from blender_addon.rigs.describe import describe_rig
    from motionwright.rigs.character import Character

    with quiet():
        armature = open_rig(rig)
        character = Character.from_message(describe_rig(armature))
        set_stage(armature, character)
        ops.generate(prompt=note.prompt, seconds=_SECONDS)
    if note.edits_arm:
        _raise_arm(armature.pose.bones[character.bones["right_shoulder"]])

    takes: list[Played] = []
    pictures = []
    for label in (note.prompt, note.words):
        with quiet():
            if takes:
                note.carry_out()
            takes.append(_played(armature, character.bones))
            frames = len(takes[-1].joints["pelvis"])
            moments = [
                shoot(armature, character, round(share * frames), note.side, folder / "frame.png")
                for share in (0.3, 0.4, 0.5)
            ]
        ImageDraw.Draw(moments[0]).text((4, 2), label, "black")
        pictures += moments
    before, after = takes
    print(f"{note.words}\n  before: {before}\n  after:  {after}")
    if note.edits_arm:
        change = np.degrees(before.arm.rotation_difference(after.arm).angle)
        print(f"  the edit of {_EDIT_DEGREES} degrees changed by {change:.2f}")
    return np.hstack([np.asarray(picture) for picture in pictures])


def main() -> None:
    sheet, rig = [*sys.argv[1:], _RIG][:2]
    with addon(), tempfile.TemporaryDirectory() as folder:
        rows = [_row(note, rig, Path(folder)) for note in NOTES]
        Image.fromarray(np.vstack(rows)).convert("RGB").save(sheet, quality=80)


if __name__ == "__main__":
    main()
