"""The spaces that a checkpoint can name."""

from dataclasses import asdict
from typing import Any

from .direct import DirectSpace
from .manifold import ManifoldSpace
from .space import Space

SPACES: dict[str, type[Space]] = {space.name: space for space in (DirectSpace, ManifoldSpace)}


def space_from(section: dict[str, Any]) -> Space:
    return SPACES[section["name"]](**{key: value for key, value in section.items() if key != "name"})


def section_of(space: Space) -> dict[str, Any]:
    return {"name": space.name, **asdict(space)}
