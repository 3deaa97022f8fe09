"""The messages of sets. Meshes are sent once and then named by a key, since they may be large."""

from typing import Literal, TypedDict

import numpy as np

from .job import Job

MAX_TRIANGLES = 10_000_000
"""As many as fit in one message with room to spare."""


class SetPin(TypedDict):
    """What stands around the character."""

    kind: Literal["set"]
    key: str
    world: np.ndarray
    """(4, 4), from the world in which the meshes were read to that of the other pins."""


class SeatPin(TypedDict):
    """What the character sits on. Its meshes have no triangles if it is an empty."""

    kind: Literal["seat"]
    name: str
    vertices: np.ndarray
    triangles: np.ndarray
    world: np.ndarray
    """(4, 4), of its object. An empty marks the middle of the seat, and faces its own -Y."""


class KeyRequest(TypedDict):
    key: str


class KeyReply(TypedDict):
    is_loaded: bool


class LoadRequest(TypedDict):
    key: str
    vertices: np.ndarray
    """(n, 3), in Blender's world."""
    triangles: np.ndarray


ASK = Job("sets.ask", KeyRequest, KeyReply)
LOAD = Job("sets.load", LoadRequest, KeyReply)
