"""Which bone is which joint: from the user's map, else from names, else from structure."""

from .bone_map import detect_bone_names, map_bones

__all__ = ["detect_bone_names", "map_bones"]
