"""How each tool names and scales its SMPL-family parameters. To read another tool's, add a row."""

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
    pelvis: tuple[str, ...] = ("root_orient", "global_orient")
    body: tuple[str, ...] = ("pose_body", "body_pose")
    translation: tuple[str, ...] = ("trans", "transl")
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
    SmplLayout(
        "EDGE",
        ("full_pose",),
        whole=("smpl_poses", "poses", "pose"),
        translation=("smpl_trans", "trans", "transl"),
        up=StatedUp("z", certain=False, usual="y"),
        fps=30,
    ),
    SmplLayout(
        "AIST++",
        ("smpl_poses",),
        whole=("smpl_poses",),
        translation=("smpl_trans",),
        scale=("smpl_scaling",),
        fps=60,
    ),
    SmplLayout(
        "AMASS",
        ("mocap_framerate", "mocap_frame_rate"),
        up=StatedUp("z", certain=False),
        floor=FLOOR_USUALLY_AT_ZERO,
    ),
    SmplLayout("the smplx package", (), floor=FLOOR_USUALLY_AT_ZERO),
)
"""The first that fits is used, so world-space arrays come before those in a camera's space."""

WORLD_SPACE_PARTS = {"smpl_params_global": SmplLayout("GVHMR", (), up=Y_UP)}
"""Dicts within a file that hold its motion in the world, beside others that hold it in the camera's space."""
