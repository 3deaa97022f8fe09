"""What one of the two is told, so that it can be made alone like any other shot."""

from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.placement import Placement
from ..body.skeleton import FORWARD
from ..directing.blocks import Block
from ..directing.directions import Direction
from ..pins.look_at import LookAt
from ..pins.pin import Pin
from .beat import STAGING, Beat, TimedBlock, staging_name
from .interactions import Interaction
from .layout import Layout, Own
from .partner import Partner

_SETTLING_SECONDS = 0.25
"""A walk's last step comes down this long after the walk's block has ended."""
_TURNING_SECONDS = 1.4
"""What a body needs to turn its back and set off."""
_TURN_AWAY = np.radians(150)
"""To the left. A half turn could as well go to the right."""
_FIRST_STEP_METRES = 0.6
"""How far a character has gone by the time that it has turned away."""


def _standing_on(partner: Partner, stance: Placement, frame: int, metres_back: float = 0.0) -> Pin:
    return Pin(
        "pelvis",
        frame,
        position=partner.placement.from_scene(stance.to_scene(-metres_back * FORWARD)),
        rotation=quaternions.yaw(np.float64(stance.heading - partner.placement.heading)),
        axes="xz",
        rotation_axes="y",
        name=staging_name("the stance", frame),
    )


def _places(interaction: Interaction, beat: Beat, role: int) -> list[Pin]:
    """The pins that bring a role to its stance. Where it steps in for the contact, it steps back too."""
    metres_back = {beat.frame_at(beat.frames.start, _SETTLING_SECONDS): interaction.step_metres}
    if interaction.step_metres:
        metres_back[beat.frames[-1]] = interaction.step_metres
    metres_back |= dict.fromkeys(interaction.contact.frames_in_place(beat, role), 0.0)
    partner = beat.partners[role]
    return [_standing_on(partner, beat.stances[role], *each) for each in metres_back.items() if each[0] > 0]


def _looks(interaction: Interaction, beat: Beat, role: int, walk: range) -> list[LookAt]:
    """A look that starts with the beat starts with the walk to it, if there is one."""
    face = beat.in_own_space(role, beat.seen_by(role, beat.partners[1 - role].centre_of("head")))
    return [
        LookAt(
            face,
            walk.start if frames.start == walk.stop else frames.start,
            frames[-1],
            STAGING,
        )
        for frames in interaction.contact.frames_of_looking(beat, role)
        if frames
    ]


def _alone(
    block: Block, frames: range, partner: Partner, stance: Placement, fps: float
) -> tuple[list[TimedBlock], list[Pin]]:
    """An action of its own. One that would go forward, and so through the other, starts by turning away."""
    if block.bearing != 0:
        return [(block, frames)], []
    turned = frames.start + min(round(_TURNING_SECONDS * fps), len(frames) // 2)
    away = Placement(stance.heading + _TURN_AWAY, stance.origin, stance.scale)
    turning = Block.literal("turn left and walk away"), range(frames.start, turned)
    return [turning, (block, range(turned, frames.stop))], [
        _standing_on(partner, away, turned, -_FIRST_STEP_METRES)
    ]


def script_of(
    actor: int, partner: Partner, layout: Layout, fps: float
) -> tuple[list[Block], list[Direction]]:
    """The blocks and the directions of one of the clip's two characters."""
    timed = [(Block.literal(layout.gait), layout.walk)]
    directions: list[Direction] = [_standing_on(partner, layout.starts[actor], 0)]
    stance = layout.starts[actor]
    for action in layout.actions:
        if isinstance(action, Own):
            its_blocks, its_pins = _alone(action.block, action.frames, partner, stance, fps)
            timed += its_blocks
            directions += its_pins
            continue
        interaction, beat = action
        role = beat.actors.index(actor)
        stance = beat.stances[role]
        timed += interaction.contact.blocks(beat, role, (interaction.lead, interaction.follower))
        directions += _places(interaction, beat, role)
        directions += interaction.contact.directions(beat, role)
        directions += _looks(interaction, beat, role, layout.walk)

    return [replace(block, seconds=len(frames) / fps) for block, frames in timed if frames], directions
