"""What the engine can ask of the hidden Blender. All paths are absolute.

The engine writes `{"task": name, "request": ...}` into a file and sends a line on standard input. The hidden
Blender replaces the file's content with `{"reply": ...}` or `{"error": text}`, and prints an agreed word.
"""

from typing import Any, NotRequired, TypedDict

from .job import Job
from .rig import Curves, RigDescription, SampledPose


class Nothing(TypedDict):
    pass


class Abilities(TypedDict):
    reads_any_fbx: bool
    """Whether it imports FBX as text and FBX 6, as Blender does from 4.5 on."""


ABILITIES = Job("abilities", Nothing, Abilities)


class RigFile(TypedDict):
    path: str
    is_old_fbx: bool
    """Text, or of a version before 7.1."""


DESCRIBE = Job("describe", RigFile, RigDescription)
"""The file's armature: the one with the most bones."""


class Clip(TypedDict):
    """Keys for the armature in a file."""

    rig: RigFile
    curves: Curves
    fps: float


PLAY = Job("play", Clip, SampledPose)
"""The pose that the keys give, with the rig's constraints and IK."""


class RootBone(TypedDict):
    name: str | None
    """The rig's own root bone. It is exported even if it deforms nothing."""
    has_motion: bool
    """Whether Root Motion is Root Bone. All bones then hang from it, and a rig with none gets one."""


class SaveRequest(TypedDict):
    clip: Clip
    output: str
    """A .blend, or a file in one of the export formats."""
    root: RootBone


class SaveReply(TypedDict):
    notes: list[str]
    """What the user should know: what the file lacks of the character, or where it strays from the motion."""


SAVE = Job("save", SaveRequest, SaveReply)


class ActionCopy(TypedDict):
    """A character and one of its actions, which the user's Blender has written into two .blend files."""

    character_path: str
    objects: list[str]
    """The full names of the armature and then of what it moves."""
    scene: dict[str, dict[str, Any]]
    """The values of some of the scene's settings, by the group that holds them."""
    action_path: str
    action: str
    hand_posed: NotRequired[list[str]]
    """The bones that keep their pose while it plays. All others start from rest."""


SAMPLE_COPY = Job("sample copy", ActionCopy, SampledPose)


class ExportCopyRequest(TypedDict):
    copy: ActionCopy
    output: str
    root: RootBone
    hand_posed: list[str]
    """The bones that keep their pose. All others start from rest."""


EXPORT_COPY = Job("export copy", ExportCopyRequest, Nothing)
