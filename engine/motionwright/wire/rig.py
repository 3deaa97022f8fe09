"""A rig, its sampled poses and the curves that animate it, as they cross the wire.

Bones are numbered as in `RigDescription.names`, and -1 is no bone. Matrices are 4 x 4 and act on columns.
"""

from typing import Literal, NotRequired, TypedDict

import numpy as np

RootMotion = Literal["hips", "root", "object", "in_place"]
"""What travels along the floor: the hips, the root bone, the armature object, or nothing."""

Start = Literal["hips", "near home", "home", "origin"]
"""Where a new clip starts and faces. Home is the place over the root bone where the hips rest.

"hips" is where the hips are posed now, and "origin" is the world's. "near home" is home if the hips are posed
close to it, and otherwise "hips".
"""


class ConstraintDescription(TypedDict):
    owner: int
    """The constrained bone. For IK, the last bone of the chain."""
    kind: str
    """Blender's name for the type, such as "COPY_ROTATION"."""
    target: int
    """-1 for a target outside the armature."""
    influence: float
    """Zero while muted."""
    local: NotRequired[bool]
    """Whether it works on the owner's own channels."""
    partial: NotRequired[bool]
    """Whether it copies only some axes, or adds to the owner's own transform."""
    head_tail: NotRequired[float]
    track_axis: NotRequired[list[float]]
    """The direction in the owner that it aims at the target."""
    pole: NotRequired[int]
    pole_angle: NotRequired[float]
    chain: NotRequired[int]
    hinge: NotRequired[int]
    """For IK, the only axis (0 or 2) about which the owner may bend, or -1."""
    stretch: NotRequired[float]


class LimitDescription(TypedDict):
    """A Limit Rotation or Limit Location constraint that is switched on."""

    owner: int
    kind: Literal["LIMIT_ROTATION", "LIMIT_LOCATION"]
    space: Literal["LOCAL", "POSE", "WORLD"]
    low: list[float | None]
    """For X, Y and Z. None where there is no limit."""
    high: list[float | None]
    order: str
    """Of a rotation's Euler angles."""


class SkinDescription(TypedDict):
    """A sample of the undeformed mesh."""

    points: np.ndarray
    """(points, 3), in the armature's space."""
    bones: np.ndarray
    """The bone that moves each point most."""


class SurfaceDescription(SkinDescription):
    """Points spread evenly over all that the character shows, which its volumes are fitted to."""

    is_rigid: np.ndarray
    """Whether each is on an object that hangs from its bone, as a helmet or a sword does."""


class ObjectDescription(TypedDict):
    """The armature object's own channels."""

    mode: str
    location: list[float]
    rotation: list[float]
    scale: list[float]
    basis: np.ndarray
    animated: bool
    overruled: NotRequired[bool]
    """Whether a constraint or a driver overrules keys on its location or rotation."""


class RigDescription(TypedDict):
    name: str
    names: list[str]
    parents: list[int]
    rest: np.ndarray
    """(bones, 4, 4), in the armature's space."""
    lengths: np.ndarray
    flags: dict[str, np.ndarray]
    """One boolean a bone for any of these, each false if absent.

    - "helper": it deforms nothing.
    - "skinned": a mesh has a vertex group for it, or hangs from it.
    - "driven": a driver sets some of its channels.
    - "connected": its head is fixed to its parent's tail.
    - "own_rotation": it inherits no rotation.
    - "parent_axes": its location is on its parent's axes.
    """
    modes: list[str]
    """Each bone's rotation mode."""
    constraints: list[ConstraintDescription]
    animated: list[int]
    """The bones that the rig's animation moves now."""
    world: np.ndarray
    """From the armature's space to Blender's world."""
    pose: np.ndarray
    """(bones, 4, 4), in the armature's space: how the rig stands now."""
    bone_map: dict[str, str]
    """From joints to bones' names. Joints that it leaves out are found, if it is too little to stand alone.

    The root is found in any case, unless the map gives it an empty name.
    """
    limits: NotRequired[list[LimitDescription]]
    skin: NotRequired[SkinDescription]
    soles: NotRequired[np.ndarray]
    """(points, 3), in the armature's space: the lowest points of the undeformed skin."""
    surface: NotRequired[SurfaceDescription]
    keeps_clear: NotRequired[bool]
    """Whether the limbs are kept out of that surface. They are, unless this says otherwise."""
    arm_spacing: NotRequired[float]
    """Radians by which hanging arms are swung out besides."""
    metres_a_unit: NotRequired[float]
    """The scene's Unit Scale. It is 1 unless this says otherwise."""
    object: NotRequired[ObjectDescription]
    start: NotRequired[Start]


class SampledPose(TypedDict):
    """A rig's evaluated bones on some frames."""

    world: np.ndarray
    """(frames, 4, 4), from the armature's space to Blender's world."""
    matrices: np.ndarray
    """(frames, columns, 4, 4), in the armature's space."""
    fps: float
    bases: NotRequired[np.ndarray]
    """Like `matrices`, but each bone's own channels. Keying over the animation needs them."""
    bones: NotRequired[np.ndarray | None]
    """The bone of each column, in rising order, if the columns are not all the bones."""


class Keying(TypedDict, total=False):
    """How a whole clip is keyed."""

    root_motion: RootMotion
    relax_hands: bool
    tolerance: float | None
    """Metres that fewer keys may stray by, or None for a key on every frame."""


class CurveChannel(TypedDict):
    bone: str | None
    """None for the object."""
    path: str
    """The property, such as "rotation_quaternion"."""
    values: np.ndarray
    """(keys, width). A key on every frame, unless there are `times`. A channel that never changes has one."""
    times: np.ndarray | None
    """In frames from the clip's first. They come with `slopes`, which make the keys Bézier."""
    slopes: np.ndarray | None
    """(keys, 2, width): into each key, and out of it."""


class PlaybackCheck(TypedDict):
    """Where some bones should be on a clip's last frame."""

    bones: list[str]
    heads: np.ndarray
    """(bones, 3), in the armature's space."""
    tolerances: np.ndarray
    """How far each may be from there."""


class Event(TypedDict):
    """A footfall or an impact, counted from the clip's first frame."""

    name: str
    frame: int


class Curves(TypedDict):
    channels: list[CurveChannel]
    frames: int
    cyclic: bool
    notes: list[str]
    events: NotRequired[list[Event]]
    """Present if the curves are of the whole body."""
    steps: NotRequired[np.ndarray]
    """How far the body travels from each frame to the next. Present if the curves move the hips."""
    check: NotRequired[PlaybackCheck]
    """Present if the rig has constraints or drivers whose effect only Blender knows."""
