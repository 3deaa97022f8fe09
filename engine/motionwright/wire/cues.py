"""Looks and props, as they cross the wire. Places are in Blender's world, and frames count from the clip's first."""

from typing import Literal, TypedDict

import numpy as np


class LookPin(TypedDict):
    kind: Literal["look"]
    name: str
    frame: int
    until: int
    target: np.ndarray
    """(rows, 3). One row is held; more are a track."""


class Grip(TypedDict):
    """Where a bone of the hand is when it holds a prop as that lies."""

    bone: str
    matrix: np.ndarray
    """(4, 4), with no scale."""


class HeldProp(TypedDict):
    """How the add-on is to key a prop."""

    bone: str
    """The one that carries it."""
    T_bone_prop: np.ndarray
    """(4, 4), from the bone without its scale. It counts only for a prop that is in the hand from the start."""


class PropPin(TypedDict):
    """A prop as it lies before it is taken. From the clip's first frame, it is in the hand already."""

    kind: Literal["prop"]
    name: str
    thing: str
    """The object's name."""
    hand: Literal["left", "right"]
    bone: str
    """A bone of either arm, which overrules `hand`, or empty."""
    frame: int
    until: int | None
    """None if it is kept to the end."""
    matrix: np.ndarray
    """(4, 4): the object's own."""
    triangles: np.ndarray
    """(triangles, 3, 3), and likewise the `surfaces`."""
    surfaces: np.ndarray
    handle: np.ndarray | None
    """(2, 3): the middle of the fist, and a point from there towards the thumb."""
    second_handle: np.ndarray | None
    grip: Grip | None
    upright: bool | None
    two_handed: bool | None
    put_down: np.ndarray | None
