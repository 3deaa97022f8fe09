"""The hand shapes that a shot, its blocks and its pins ask for, each overruling the one before."""

import bpy

from ..engine.bundle import wire
from ..stored_settings import Settings
from .hand_choices import AUTOMATIC
from .pin_frames import ClipFrames, pin_frames


def _of_both_hands(left: str, right: str, frame: int, until: int | None) -> list[wire.hands.HandShape]:
    return [
        wire.hands.HandShape(name="", hand=hand, bone="", shape=shape, frame=frame, until=until)
        for hand, shape in (("left", left), ("right", right))
        if shape != AUTOMATIC
    ]


def shot_shapes(settings: Settings) -> list[wire.hands.HandShape]:
    """Those that these values of `ShotSettings` ask for throughout."""
    return _of_both_hands(settings["left_hand"], settings["right_hand"], 0, None)


def block_shapes(armature: bpy.types.Object, clip: ClipFrames) -> list[wire.hands.HandShape]:
    shapes = []
    for block in armature.motionwright_blocks:
        if frames := clip.within(clip.timing.action_frames(block.frame_start, block.frame_end)):
            first = frames[0] - clip.origin
            last = frames[-1] - clip.origin
            shapes += _of_both_hands(block.left_hand, block.right_hand, first, last)
    return shapes


def pin_shapes(armature: bpy.types.Object, clip: ClipFrames) -> list[wire.hands.HandShape]:
    shapes = []
    for pinned in pin_frames(armature, clip):
        pin = pinned.pin_object.motionwright_pin
        if pinned.frames and pin.kind == "BONE" and pin.hand_shape != AUTOMATIC:
            shape = wire.hands.HandShape(
                name=pinned.pin_object.name,
                hand="",
                bone=pin.bone,
                shape=pin.hand_shape,
                frame=pinned.frames[0] - clip.origin,
                until=pinned.frames[-1] - clip.origin,
            )
            shapes.append(shape)
    return shapes


def shapes_of_new_shot(
    armature: bpy.types.Object, clip: ClipFrames, request: wire.generate.ShotRequest
) -> list[wire.hands.HandShape]:
    """The request's own, those of the blocks if it is made from them, and those of the pins."""
    of_blocks = [] if isinstance(request["prompt"], str) else block_shapes(armature, clip)
    return request.get("hands", []) + of_blocks + pin_shapes(armature, clip)


def shapes_over_action(
    armature: bpy.types.Object, clip: ClipFrames, settings: Settings
) -> list[wire.hands.HandShape]:
    """All that bear on these frames of an action that is there already."""
    return shot_shapes(settings) + block_shapes(armature, clip) + pin_shapes(armature, clip)
