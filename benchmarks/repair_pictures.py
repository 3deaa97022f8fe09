"""The manual's before and after pictures: `python -m benchmarks.repair_pictures docs/images`."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw

from blender_addon.actions.playback import play_new
from blender_addon.actions.stepwise import at_once
from blender_addon.actions.write import building
from blender_addon.rigs.describe import describe_rig
from examples.studio import addon
from motionwright import Engine, Motion, Pin
from motionwright.body import quaternions
from motionwright.body.skeleton import BODY_PARTS, joint_index
from motionwright.body.splicing import chained
from motionwright.finishing.fitting import fit_to_body
from motionwright.rigs.character import Character
from motionwright.rigs.keyframes import key_motion

from .contact_sheet import HEIGHT, WIDTH, set_stage, shoot

_FRAMES = np.arange(44, 72, 4)
_CAPTION_HEIGHT = 16
_CAMERA_TURN = -1.1
"""Radians: from the front and the side, where both legs and the right arm show."""
_ANKLES = {"left_ankle": (0.14, 0.08, 0.0), "right_ankle": (-0.14, 0.08, 0.0)}
_TARGETS = (
    _ANKLES | {"right_wrist": (-0.3, 1.8, 0.3)},
    _ANKLES | {"left_wrist": (0.2, 0.25, 0.45)},
    _ANKLES | {"pelvis": (0.0, 0.5, -0.42)},
    {"head": (0.0, 0.95, 0.1)},
    {"left_ankle": (0.15, 0.9, 0.75), "right_ankle": (-0.1, 0.08, 0.0)},
    {"left_wrist": (0.25, 1.2, 0.55), "right_wrist": (-0.25, 1.2, 0.55), "right_ankle": (-0.1, 0.08, -0.6)},
    {"left_wrist": (0.2, 0.06, 0.5), "right_wrist": (-0.2, 0.06, 0.5), "pelvis": (0.0, 0.5, 0.0)},
)


Rows = dict[str, Motion]
"""The poses of each row of a picture, by its caption."""


def _faults(engine: Engine, walk: Motion) -> Rows:
    rotations = walk.rotations.copy()
    legs = list(BODY_PARTS["legs"])
    rotations[46:70, legs] = rotations[45, legs]
    flipped = slice(50, 62), joint_index("right_shoulder")
    rotations[flipped] = quaternions.turned(rotations[flipped], np.array([0.0, 0.0, 3.0]))
    broken = replace(walk, rotations=rotations, contacts=None)
    return {
        "Before: frozen legs and a flipped arm": broken[_FRAMES],
        "After Repair": engine.repair(broken)[_FRAMES],
        "The motion before it was broken": walk[_FRAMES],
    }


def _jitter(engine: Engine, walk: Motion) -> Rows:
    rng = np.random.default_rng(0)
    turns = rng.normal(0, 0.14, walk.positions.shape)
    shaky = Motion(rng.normal(walk.root, 0.02), quaternions.turned(walk.rotations, turns), walk.fps)
    return {"Before: seven frames in a row": shaky[50:57], "After Denoise": engine.denoise(shaky)[50:57]}


def _poses(engine: Engine, walk: Motion) -> Rows:
    pose = walk[55:56]
    lost = replace(pose, rotations=pose.rotations.copy())
    lost.rotations[0, list(BODY_PARTS["arms"])] = quaternions.IDENTITY
    completions = engine.complete(lost, "arms", variety=2)
    reached = [engine.reach([Pin(joint, 0, place) for joint, place in pins.items()])[0] for pins in _TARGETS]
    return {
        "Arms lost, five completions at variety 2, and the true pose": chained([lost, *completions, pose]),
        "Natural IK from one to three pins": chained(reached),
    }


def _sheet(rows: Rows, armature: bpy.types.Object, character: Character, scratch: Path) -> Image.Image:
    row_height = _CAPTION_HEIGHT + HEIGHT
    sheet = Image.new("RGB", (WIDTH * len(_FRAMES), row_height * len(rows)), "white")
    for row, (caption, motion) in enumerate(rows.items()):
        top = row * row_height
        ImageDraw.Draw(sheet).text((4, top + 2), caption, "black")
        curves = key_motion(character, fit_to_body(motion, character.offsets)).to_message()
        play_new(armature, at_once(building(armature, caption, curves, 0)))
        for frame in range(len(motion)):
            picture = shoot(armature, character, frame, _CAMERA_TURN, scratch / "shot.png")
            sheet.paste(picture, (frame * WIDTH, top + _CAPTION_HEIGHT))
    return sheet


def main(folder: Path) -> None:
    engine = Engine()
    walk = engine.generate("a person walks forward", 4, fps=30)
    with tempfile.TemporaryDirectory() as scratch, addon():
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.motionwright.add_character()
        armature = bpy.context.object
        character = Character.from_message(describe_rig(armature))
        set_stage(armature, character)
        for name, rows_of in {"faults": _faults, "denoise": _jitter, "poses": _poses}.items():
            sheet = _sheet(rows_of(engine, walk), armature, character, Path(scratch))
            sheet.save(folder / f"repair-{name}.jpg", quality=88)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
