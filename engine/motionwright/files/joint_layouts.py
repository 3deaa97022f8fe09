"""The orders in which tools list a body's joints. To read another order, add a row."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body.skeleton import HUMAN, JOINT_COUNT
from ..rigs.take_floor import FLOOR_AT_ZERO, FLOOR_USUALLY_AT_ZERO, StatedFloor
from ..rigs.take_up import UNSTATED_UP, USUALLY_Y_UP, Y_UP, StatedUp

Columns = dict[str, int | tuple[int, int]]
"""The column of each of the body's joints, or the left and right ones of a pair."""


@dataclass(frozen=True)
class JointLayout:
    name: str
    counts: tuple[int, ...]
    """The numbers of joints that arrays in this order have. Some tools add more at the end."""
    joints: Columns
    knuckles: tuple[tuple[int, ...], tuple[int, ...]] | None = None
    """The first of three phalanges in a row, from thumb to little finger, for each hand."""
    ears: tuple[int, int] | None = None
    nose: int | None = None
    up: StatedUp = UNSTATED_UP
    floor: StatedFloor = FLOOR_USUALLY_AT_ZERO

    @property
    def columns(self) -> dict[int, int]:
        """From the body's joints to the layout's."""
        columns: dict[int, int] = {}
        for name, column in self.joints.items():
            if isinstance(column, tuple):
                columns.update(zip(HUMAN.pair(name), column, strict=True))
            else:
                columns[HUMAN.index(name)] = column
        return columns

    def on_body(self, points: Float[np.ndarray, "frames columns 3"]) -> Float[np.ndarray, "frames joints 3"]:
        """The points in the body's order, with NaN for the joints that the layout lacks."""
        body = np.full((len(points), JOINT_COUNT, 3), np.nan)
        body[:, list(self.columns)] = points[:, list(self.columns.values())]
        return body


_SOMA_TRUNK: Columns = {
    "pelvis": 0,
    "spine1": 1,
    "spine2": 2,
    "spine3": 3,
    "neck": 4,
    "head": 6,
}

# fmt: off
_COCO_LIMBS: Columns = {
    "hip": (11, 12), "knee": (13, 14), "ankle": (15, 16), "shoulder": (5, 6), "elbow": (7, 8), "wrist": (9, 10),
}

JOINT_LAYOUTS = (
    JointLayout(
        "SMPL", (22, 24, 45, 52, 55, 73, 127, 144),
        {name: joint for joint, name in enumerate(HUMAN.names)},
        up=Y_UP, floor=FLOOR_AT_ZERO,
    ),
    JointLayout(
        "Human3.6M", (17,),
        {"hip": (4, 1), "knee": (5, 2), "ankle": (6, 3), "shoulder": (11, 14), "elbow": (12, 15), "wrist": (13, 16)},
    ),
    JointLayout(
        "Human3.6M, all joints", (32,),
        {"hip": (6, 1), "knee": (7, 2), "ankle": (8, 3), "foot": (9, 4),
         "shoulder": (17, 25), "elbow": (18, 26), "wrist": (19, 27)},
    ),
    JointLayout(
        "MPI-INF-3DHP", (17,),
        {"hip": (11, 8), "knee": (12, 9), "ankle": (13, 10), "shoulder": (5, 2), "elbow": (6, 3), "wrist": (7, 4)},
    ),
    JointLayout("COCO", (17,), _COCO_LIMBS, ears=(3, 4), nose=0),
    JointLayout("COCO-WholeBody", (23, 133), _COCO_LIMBS | {"foot": (17, 20)}, ears=(3, 4), nose=0),
    JointLayout("Halpe", (26, 136), _COCO_LIMBS | {"foot": (20, 21)}, ears=(3, 4), nose=0),
    JointLayout(
        "OpenPose BODY_25", (25, 49),
        {"hip": (12, 9), "knee": (13, 10), "ankle": (14, 11), "foot": (19, 22),
         "shoulder": (5, 2), "elbow": (6, 3), "wrist": (7, 4)},
        ears=(18, 17), nose=0,
    ),
    JointLayout(
        "MediaPipe", (33,),
        {"hip": (23, 24), "knee": (25, 26), "ankle": (27, 28), "foot": (31, 32),
         "shoulder": (11, 12), "elbow": (13, 14), "wrist": (15, 16)},
        ears=(7, 8), nose=0, up=StatedUp("-y", certain=False),
    ),
    JointLayout(
        "Kinect", (25,),
        {"hip": (12, 16), "knee": (13, 17), "ankle": (14, 18), "shoulder": (4, 8), "elbow": (5, 9), "wrist": (6, 10)},
        up=USUALLY_Y_UP,
    ),
    JointLayout(
        "KIT", (21,),
        {"hip": (16, 11), "knee": (17, 12), "ankle": (18, 13), "foot": (19, 14),
         "shoulder": (5, 8), "elbow": (6, 9), "wrist": (7, 10)},
        up=Y_UP, floor=FLOOR_AT_ZERO,
    ),
    JointLayout(
        "SOMA", (77,),
        _SOMA_TRUNK | {"hip": (67, 72), "knee": (68, 73), "ankle": (69, 74), "foot": (70, 75),
                       "collar": (11, 39), "shoulder": (12, 40), "elbow": (13, 41), "wrist": (14, 42)},
        knuckles=((15, 20, 25, 30, 35), (43, 48, 53, 58, 63)), up=Y_UP, floor=FLOOR_AT_ZERO,
    ),
    JointLayout(
        "SOMA, without fingers", (30,),
        _SOMA_TRUNK | {"hip": (22, 26), "knee": (23, 27), "ankle": (24, 28), "foot": (25, 29),
                       "collar": (10, 16), "shoulder": (11, 17), "elbow": (12, 18), "wrist": (13, 19)},
        up=Y_UP, floor=FLOOR_AT_ZERO,
    ),
)
"""Where several have the same count, the one that gives a person's proportions is taken."""
# fmt: on

JOINT_COUNTS = sorted({count for layout in JOINT_LAYOUTS for count in layout.counts})
