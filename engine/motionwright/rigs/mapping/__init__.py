"""Which bone is which joint: from the user's map, else from names, else from structure."""

from .bone_map import _detect, detect_bone_names, map_bones


def detect(armature, up, pose):  # type: ignore  # noqa
    return _detect(armature, up, pose[None])


__all__ = ["detect_bone_names", "map_bones"]
