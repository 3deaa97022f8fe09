"""`Prop`: a thing that the character picks up, carries and puts down."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..body.skeleton import SIDES
from ..errors import InputError
from .cue import Cue
from .pin import check_frame, check_range, checked_numbers

MAX_TRIANGLES = 5_000_000
"""Of a prop, or of the surfaces around it."""


def _checked_vector(values: ArrayLike, width: int, what: str) -> np.ndarray:
    rows = checked_numbers(values, (width,), what)
    if len(rows) > 1:
        raise InputError(f"{what} must be {width} numbers, not a list of such rows.")
    return rows[0]


def _checked_direction(values: ArrayLike, width: int, what: str) -> np.ndarray:
    """The vector at unit length."""
    vector = _checked_vector(values, width, what)
    if not vector.any():
        raise InputError(f"{what} is all zeros.")
    return vector / np.linalg.norm(vector)


def _checked_triangles(values: ArrayLike, what: str) -> np.ndarray:
    complaint = f"{what} must be finite numbers of shape (triangles, 3, 3)."
    try:
        triangles = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(complaint) from error
    if triangles.shape[1:] != (3, 3) or not np.isfinite(triangles).all():
        raise InputError(complaint)
    if len(triangles) > MAX_TRIANGLES:
        raise InputError(f"{what} has more than {MAX_TRIANGLES:,} triangles. Use a simpler mesh.")
    return triangles


@dataclass(frozen=True, eq=False)
class Handle:
    """The part that a fist closes round, in the world, as the prop lies."""

    point: ArrayLike
    """In the middle of the fist."""
    axis: ArrayLike = (0.0, 1.0, 0.0)
    """Along the handle, from the little finger to the thumb."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "point", _checked_vector(self.point, 3, "A handle's point"))
        object.__setattr__(self, "axis", _checked_direction(self.axis, 3, "A handle's axis"))


@dataclass(frozen=True, eq=False)
class Grip:
    """Exactly where the wrist is when it holds the prop as that lies. The values are those of a `Pin`."""

    position: ArrayLike
    rotation: ArrayLike

    def __post_init__(self) -> None:
        object.__setattr__(self, "position", _checked_vector(self.position, 3, "A grip's position"))
        object.__setattr__(self, "rotation", _checked_direction(self.rotation, 4, "A grip's rotation"))


@dataclass(frozen=True, eq=False)
class Prop(Cue):
    """The `hand` takes the prop on `frame` and lets go after `until`. From frame 0, it is in the hand already.

    Without `until`, or with the clip's last frame, it is kept to the end.
    """

    triangles: ArrayLike
    """Its mesh in the world as it lies, the right way up. The shape is (triangles, 3, 3)."""
    hand: str = "right"
    frame: int = 0
    until: int | None = None
    _: KW_ONLY
    thing: str = ""
    """What prompts call it. A second `Prop` of the same thing takes it from where the first leaves it."""
    upright: bool | None = None
    """Whether it stays the right way up. By default a cup, a case or a box does, and a tool or a weapon does not."""
    two_handed: bool | None = None
    """By default a box or a rifle is, and anything that is given a second handle."""
    handle: Handle | None = None
    """Found from the mesh if it is left out."""
    second_handle: Handle | None = None
    grip: Grip | None = None
    """Takes the place of any handle for the first hand."""
    put_down: ArrayLike | None = None
    """Where the middle of its underside ends up. By default, on a surface within reach, or else on the floor."""
    surfaces: ArrayLike | None = None
    """Triangles of table tops and shelves. The prop may be put on them, and the body does not stand in them."""
    name: str = ""

    def __post_init__(self) -> None:
        check_frame(self.frame, "The frame of a prop")
        check_frame(self.until or 0, "The last frame of a prop")
        check_range(self.label, self.frame, self.last, set())
        if self.hand not in SIDES:
            raise InputError(f"The hand of {self.label} must be 'left' or 'right', not {self.hand!r}.")
        if not all(isinstance(handle, Handle | None) for handle in (self.handle, self.second_handle)):
            raise InputError(f"Each handle of {self.label} must be a Handle.")
        if not isinstance(self.grip, Grip | None):
            raise InputError(f"The grip of {self.label} must be a Grip.")
        self._check_meshes()
        if self.put_down is not None:
            if self.until is None:
                raise InputError(f"{self.label} has a place to be put down, so it needs a last frame.")
            place = _checked_vector(self.put_down, 3, f"The place to put down {self.label}")
            object.__setattr__(self, "put_down", place)

    def _check_meshes(self) -> None:
        triangles = _checked_triangles(self.triangles, f"The mesh of {self.label}")
        edges = triangles[:, 1:] - triangles[:, :1]
        if not np.cross(edges[:, 0], edges[:, 1]).any():
            raise InputError(f"The mesh of {self.label} has no faces, so there is nothing to hold.")
        object.__setattr__(self, "triangles", triangles)
        if self.surfaces is not None:
            surfaces = _checked_triangles(self.surfaces, f"The surfaces of {self.label}")
            object.__setattr__(self, "surfaces", surfaces)

    @property
    def side(self) -> int:
        """0 for the left hand and 1 for the right."""
        return SIDES.index(self.hand)

    @property
    def last(self) -> int:
        return self.frame if self.until is None else self.until

    @property
    def label(self) -> str:
        return self.name or f"The {self.thing or 'prop'} at frame {self.frame}"
