"""A rig and some frames of what it plays, for the engine to read and to key over."""

from collections.abc import Generator
from typing import Any

import bpy

from ..actions.sample import sampling
from ..engine.bundle import protocol
from ..engine.jobs import Request
from ..errors import UserError
from ..messages import Message
from .describe import describe_rig

MAX_FRAMES = 100_000
_BYTES_A_BONE = 2 * 64


def described_animation(
    armature: bpy.types.Object, frames: range, to_key: bool = True
) -> Generator[Request | float, Any, Message]:
    """Only the bones that the engine asks for are sent: a control rig has hundreds that it never reads."""
    rig = describe_rig(armature)
    bones = (yield Request("rigs.to sample", {"rig": rig, "to_key": to_key}, (0, 0)))["bones"]
    most = min(MAX_FRAMES, protocol.MAX_BYTES // (_BYTES_A_BONE * (len(bones) + 10)))
    if len(frames) > most:
        raise UserError(f"That is {len(frames):,} frames. On this rig, choose at most {most:,} at a time.")
    return {"rig": rig, "pose": (yield from sampling(armature, frames, bones, to_key))}
