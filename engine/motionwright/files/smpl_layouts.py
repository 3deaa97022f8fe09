"""How each tool names and scales its SMPL-family parameters. To read another tool's, add a row."""

import re
from dataclasses import dataclass

from ..rigs.take_floor import FLOOR_USUALLY_AT_ZERO, NO_FLOOR, StatedFloor
from ..rigs.take_up import USUALLY_Y_UP, Y_UP, StatedUp


@dataclass(frozen=True)
class SmplLayout:
    """Each tuple holds the names that one array may have."""

    tool: str
    marks: tuple[str, ...]
    """Any of these arrays shows that a file has this layout. None means that any file may."""
    whole: tuple[str, ...] = ("poses", "pose")
    """The pelvis, the body and perhaps face and hands, in one array."""
    pelvis: tuple[str, ...] = ("root_orient", "global_orient", "root_pose", "Rh")
    body: tuple[str, ...] = ("pose_body", "body_pose")
    translation: tuple[str, ...] = ("trans", "transl", "Th")
    scale: tuple[str, ...] = ()
    """The translation's units to a metre."""
    up: StatedUp = USUALLY_Y_UP
    floor: StatedFloor = NO_FLOOR
    fps: float | None = None
    """For a tool that always works at one rate."""


SMPL_LAYOUTS = (
    SmplLayout("WHAM", ("pose_world",), whole=("pose_world",), translation=("trans_world",), up=Y_UP),
    SmplLayout(
        "WHAM, with rotation matrices",
        ("poses_root_world",),
        whole=(),
        pelvis=("poses_root_world",),
        body=("poses_body",),
        translation=("trans_world",),
        up=Y_UP,
    ),
    SmplLayout("EDGE", ("full_pose",), up=StatedUp("z", certain=False, usual="y"), fps=30),
    SmplLayout("AIST++", ("scaling",), scale=("scaling",), fps=60),
    SmplLayout(
        "AMASS", ("dmpls", "markers_latent"), up=StatedUp("z", certain=True), floor=FLOOR_USUALLY_AT_ZERO
    ),
    SmplLayout(
        "tools that borrow AMASS's names",
        ("mocap_framerate", "mocap_frame_rate"),
        up=StatedUp("z", certain=False),
        floor=FLOOR_USUALLY_AT_ZERO,
    ),
    SmplLayout("the smplx package", (), floor=FLOOR_USUALLY_AT_ZERO),
)
"""The first that fits is used, so world-space arrays come before those in a camera's space."""

WORLD_SPACE_PARTS = {"smpl_params_global": SmplLayout("GVHMR", (), up=Y_UP)}
"""Dicts within a file that hold its motion in the world, beside others that hold it in the camera's space."""

PACKED_PARAMETERS = {322: {"poses": slice(0, 156), "trans": slice(309, 312), "betas": slice(312, 322)}}
"""The columns of each array, by the width of a lone array that holds them all. 322 is Motion-X's."""

_PREFIX = re.compile(r"^(smpl_params_global[._/]|smpl[hx]?_|pred_)")


def without_prefix(name: str) -> str:
    """An array's name as the layouts have it: `smpl_poses` and `pred_pose` are `poses` and `pose`."""
    return _PREFIX.sub("", name)
