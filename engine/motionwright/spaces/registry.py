"""The spaces that a checkpoint can name."""

from dataclasses import asdict
from typing import Any

from .direct import DirectSpace
from .incremental import IncrementalSpace
from .manifold import ManifoldSpace
from .manifold_velocity import ManifoldVelocitySpace
from .space import Space
from .xyz import XyzSpace

SPACES: dict[str, type[Space]] = {
    space.name: space
    for space in (DirectSpace, ManifoldSpace, XyzSpace, IncrementalSpace, ManifoldVelocitySpace)
}


def space_from(section: dict[str, Any]) -> Space:
    return SPACES[section["name"]](**{key: value for key, value in section.items() if key != "name"})


def section_of(space: Space) -> dict[str, Any]:
    return {"name": space.name, **asdict(space)}
