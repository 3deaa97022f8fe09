"""What a user can overrule in how a take is read. "auto" believes the file, and guesses only where it must."""

from typing import Literal

Up = Literal["auto", "x", "y", "z", "-x", "-y", "-z"]
"""The axis that points up: one of the file's own, or of Blender's for an action."""

Floor = Literal["auto", "file", "feet"]
"""The floor is where the file has it, or wherever the feet stand."""

Facing = Literal["auto", "file", "hips", "travel"]
"""What is turned to the front: the file's own front, the hips on the first frame, or the way that it goes."""

RestPose = Literal["auto", "file", "first-frame", "average"]
"""The pose in which trunk, head, hands and feet count as straight."""
