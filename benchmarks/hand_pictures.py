"""Close-ups of the hands in twelve actions: `python -m benchmarks.hand_pictures SHEET.png [RIG...]`."""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from PIL import Image, ImageDraw
from scipy.ndimage import minimum_filter1d

from blender_addon.actions.sample import current_pose
from blender_addon.rigs.describe import describe_rig
from examples.studio import addon, quiet
from motionwright.body import quaternions
from motionwright.body.arrays import unit
from motionwright.body.motion import Motion
from motionwright.body.skeleton import WRISTS
from motionwright.body.splicing import chained
from motionwright.hands.anatomy import POINT_MIRRORS, bends_of
from motionwright.hands.arm_features import raised_metres
from motionwright.hands.hand_shape import RELAXED
from motionwright.hands.library import SHAPE_BENDS
from motionwright.rigs.character import Character
from motionwright.rigs.samples import Samples

from .contact_sheet import set_stage
from .rig_scenes import MIXAMO, open_rig

RIGS = (MIXAMO, "ue_quaternius_male.glb", "biped_rocketbox.fbx")
ACTIONS = (
    "punch",
    "swing a sword",
    "drink from a mug",
    "aim a pistol",
    "do push-ups",
    "wave",
    "point at the door",
    "thumbs up",
    "pick up a coin",
    "zombie walk",
    "salute",
    "walk",
)

_PIXELS = 220
_COLUMNS = 6
_VIEW_METRES = 0.34
_CAMERA_METRES = 0.4
_FRAME_STEP = 4
_LASTING_SAMPLES = 4
"""More than the opening before a grasp."""
_PALM = np.array([0.08, -0.02, 0.0])
"""From the left wrist."""
_VIEWS = np.array([(0.2, -0.9, 0.8), (0.2, -1, 0.2), (0.2, 0.7, 1), (0.2, 0.4, -1), (0.3, 1, 0.3)])
"""Directions from a left hand to the camera, the best first."""
_ROOM_METRES = 0.22
_LOWEST_EYE_METRES = 0.15


def _played(armature: bpy.types.Object, character: Character, frames: range) -> Motion:
    poses = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        poses.append(character.read(Samples.from_message(current_pose(armature))))
    return chained(poses)


def _most_telling(motion: Motion) -> tuple[int, int]:
    """The frame and the side on which a hand is furthest from relaxed, and its arm from hanging."""
    assert motion.hands is not None
    shaped = np.nanmean(np.linalg.norm(bends_of(motion.hands) - SHAPE_BENDS[RELAXED], axis=-1), (-1, -2))
    lasting = minimum_filter1d(shaped, _LASTING_SAMPLES, axis=0)
    frame, side = np.unravel_index((lasting * raised_metres(motion)).argmax(), shaped.shape)
    return int(frame), int(side)


def _look_at_hand(character: Character, motion: Motion, frame: int, side: int) -> None:
    """From the first of the views that neither the body nor the floor is in the way of."""
    hand = motion.world_rotations[frame, WRISTS[side]]
    palm = motion.positions[frame, WRISTS[side]] + quaternions.rotate(hand, _PALM * POINT_MIRRORS[side])
    around = quaternions.rotate(hand, _VIEWS * POINT_MIRRORS[side])
    eyes = palm + _CAMERA_METRES * unit(around)
    room = np.linalg.norm((palm + eyes)[:, None] / 2 - motion.positions[frame], axis=-1).min(1)
    towards_eye = around[np.argmax(np.minimum(room, _ROOM_METRES) * (eyes[:, 1] > _LOWEST_EYE_METRES))]
    towards_eye *= _CAMERA_METRES / np.linalg.norm(towards_eye)
    eye, aim = map(Vector, character.to_world([palm + towards_eye, palm]))
    camera = bpy.context.scene.camera
    camera.location = eye
    camera.rotation_euler = (aim - eye).to_track_quat("-Z", "Y").to_euler()
    camera.data.ortho_scale = _VIEW_METRES * character.scale


def _darken_floor_and_follow_with_light() -> None:
    scene = bpy.context.scene
    bpy.context.view_layer.material_override = None
    clay = bpy.data.materials["Clay"]
    floor = bpy.data.materials.new("Floor")
    floor.diffuse_color = (0.08, 0.11, 0.16, 1)
    for thing in scene.objects:
        if thing.type == "MESH":
            thing.data.materials.clear()
            thing.data.materials.append(clay if thing.find_armature() else floor)
            thing.visible_shadow = thing.find_armature() is not None
        elif thing.type == "LIGHT":
            thing.parent = scene.camera
            thing.rotation_euler = (-0.6, 0.3, 0)


def _close_up(armature: bpy.types.Object, character: Character, prompt: str, path: Path) -> np.ndarray:
    scene = bpy.context.scene
    scene.frame_set(1)
    bpy.ops.motionwright.generate(prompt=prompt)
    frames = range(1, round(armature.animation_data.action.frame_range[1]), _FRAME_STEP)
    motion = _played(armature, character, frames)
    frame, side = _most_telling(motion)
    scene.frame_set(frames[frame])
    _look_at_hand(character, motion, frame, side)
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    picture = Image.open(path).convert("RGB")
    ImageDraw.Draw(picture).text((4, 2), prompt, "white")
    return np.array(picture)


def main() -> None:
    pictures: list[np.ndarray] = []
    with tempfile.TemporaryDirectory() as scratch, addon(), quiet():
        for name in sys.argv[2:] or RIGS:
            armature = open_rig(name)
            character = Character.from_message(describe_rig(armature))
            set_stage(armature, character)
            _darken_floor_and_follow_with_light()
            bpy.context.scene.world.color = (0.1, 0.13, 0.18)
            render = bpy.context.scene.render
            render.resolution_x = render.resolution_y = _PIXELS
            pictures += [_close_up(armature, character, prompt, Path(scratch, "a.png")) for prompt in ACTIONS]
    rows = [np.hstack(pictures[start : start + _COLUMNS]) for start in range(0, len(pictures), _COLUMNS)]
    Image.fromarray(np.vstack(rows)).save(sys.argv[1])


if __name__ == "__main__":
    main()
