"""MotionSpaceFlow: flow matching straight on motion features, from a scaled source, predicting clean motion."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional as F

from ..body.kinematics import joint_positions, local_rotations, world_rotations
from ..body.skeleton import JOINT_COUNT, PELVIS, XZ
from . import direct_features as layout
from .direct_hints import JOINT_HINTS, ROOT_HINTS, nearby_hints, pin_hints
from .space import Clips, Space, State, Time
from .targets import Targets


@dataclass(frozen=True)
class DirectSpace(Space):
    """Root steps on the floor, joint positions, world rotations and foot contacts."""

    name = "direct"
    features = layout.CONTACTS.stop
    hint_features = ROOT_HINTS + 2 * JOINT_HINTS

    def encode(self, clips: Clips) -> State:
        world = world_rotations(clips.rotations)
        ground = clips.root[..., XZ]
        steps = ground.diff(dim=1) / layout.STEP_UNIT
        steps = torch.cat([steps[:, :1], steps], 1)
        positions = layout.placed(joint_positions(clips.root, world), ground)
        # Planted is 1, lifted is -1, and not known is 0.
        contacts = world.new_zeros(*world.shape[:2], 4) if clips.contacts is None else 2 * clips.contacts - 1
        return torch.cat([steps, positions.flatten(2), layout.columns(world).flatten(2), contacts], -1)

    def decode(self, x: State) -> Clips:
        """The rotations pose the body; the other joints' positions only help the network."""
        across, along = layout.floor_path(x).unbind(-1)
        height = x[..., layout.ROOT_HEIGHT] * layout.POSITION_UNIT + layout.CENTRE[PELVIS, 1]
        world = layout.from_columns(
            x[..., layout.ROTATIONS].unflatten(-1, (JOINT_COUNT, layout.ROTATION_NUMBERS))
        )
        contacts = (x[..., layout.CONTACTS] + 1) / 2
        return Clips(torch.stack([across, height, along], -1), local_rotations(world), contacts)

    def hints(self, targets: Targets, t: Time, estimate: Float[Tensor, "b frames 2"]) -> Tensor:
        return pin_hints(targets, t, estimate)

    def network_input(self, x_t: State, t: Time, hints: Tensor | None) -> Tensor:
        x = super().network_input(x_t, t, hints)
        if hints is None:
            return F.pad(x, (0, self.hint_features))
        return torch.cat([x, hints, nearby_hints(hints)], -1)
