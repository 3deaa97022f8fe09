"""Exporting for a game engine: the engines' conventions, and the messages.

The character is rebuilt for the export on a clean skeleton. That is stated in the export space: metres, Y up, and
the character at the origin facing +Z, as in glTF.
"""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np

from .hidden_blender import ActionCopy, Nothing, RigFile
from .job import Job
from .rig import Curves, Event, RigDescription, SampledPose


@dataclass(frozen=True)
class GameEngine:
    identifier: str
    """What scripts pass as `target`."""
    label: str
    usual_format: str
    """The identifier of the format that it imports best."""
    fbx_is_z_up: bool = False
    fbx_units_a_metre: float = 1.0
    armature_name: str | None = None
    """What the node above the root bone must be called, if the engine minds."""
    loop_suffix: str = ""
    """The end of a clip's name that makes the importer loop it."""


GAME_ENGINES = (
    GameEngine("UNITY", "Unity", "FBX"),
    # Unreal takes the node above the root for one more bone, unless it has this name.
    GameEngine(
        "UNREAL", "Unreal", "FBX", fbx_is_z_up=True, fbx_units_a_metre=100.0, armature_name="Armature"
    ),
    GameEngine("GODOT", "Godot", "GLB", loop_suffix="-loop"),
)
BY_IDENTIFIER = {engine.identifier: engine for engine in GAME_ENGINES}


class GameSkeleton(TypedDict):
    """The first bone is the root, and each bone comes after its parent."""

    names: list[str]
    parents: list[int]
    rest: np.ndarray
    """(bones, 4, 4), in the export space, with no scale."""
    lengths: np.ndarray
    stand_ins: dict[str, str]
    """For each of the rig's bones, the bone that carries what hangs from it."""
    T_export_armature: np.ndarray


class SkeletonRequest(TypedDict):
    rig: RigDescription
    metres_a_unit: float


SKELETON = Job("game_export.skeleton", SkeletonRequest, GameSkeleton)


class SampledAction(TypedDict):
    is_loop: bool
    """Whether its last frame repeats its first."""
    pose: NotRequired[SampledPose]
    copy: NotRequired[ActionCopy]
    """In place of `pose`, for the hidden Blender to sample."""
    blender: str


class BakeRequest(SkeletonRequest):
    action: SampledAction


BAKE = Job("game_export.bake", BakeRequest, Curves)
"""The action as keys on the game skeleton, with its travel on the root."""


class VrmaRequest(TypedDict):
    rig: RigDescription
    action: SampledAction
    events: list[Event]
    output: str


VRMA = Job("game_export.vrma", VrmaRequest, Nothing)
"""Replaces any file at the output."""


class GameClip(TypedDict):
    name: str
    curves: Curves
    events: list[Event]


class Skins(TypedDict):
    """Meshes in the export space, weighted to the game skeleton, in a .blend of their own."""

    path: str
    names: dict[str, str]
    """For each object in that file, the name of the user's object that it stands for."""


class SkinsRequest(TypedDict):
    rig: RigFile
    skeleton: GameSkeleton
    path: str


class SkinsReply(TypedDict):
    skins: Skins | None
    notes: list[str]
    """What the file will lack of the character."""


SKINS_OF_A_FILE = Job("game skins", SkinsRequest, SkinsReply)
"""The hidden Blender's task, for a character that the command line was given."""


class GameFile(TypedDict):
    name: str
    """The character's."""
    target: str
    skeleton: GameSkeleton
    skins: Skins | None
    clips: list[GameClip]
    fps: float
    output: str


WRITE_IN_BLENDER = Job("write game file", GameFile, Nothing)
"""The hidden Blender's task."""


class WriteRequest(TypedDict):
    file: GameFile
    blender: str


WRITE = Job("game_export.write", WriteRequest, Nothing)
"""Replaces any file at the output."""
