"""The body's joints on a rig's bones."""

from .t_pose import BoneMap, joint_points

__all__ = ["BoneMap", "joint_points"]

SPINE_JOINTS_BY_COUNT = ((), ("spine3",), ("spine1", "spine3"), ("spine1", "spine2", "spine3"))
"""The joints that a spine of none, one, two or three bones has."""
