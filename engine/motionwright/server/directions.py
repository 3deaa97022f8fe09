"""The pins of a request, which are on a rig in Blender's world, as the engine's own directions."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body.motion import Motion
from ..directing.directions import Direction
from ..directing.paths import Route
from ..pins.pin import KeyPose, Pin
from ..rigs import bone_pins
from ..rigs.character import Character
from ..rigs.samples import Samples
from ..wire import generate as wire
from .cues import cue

_LEVEL_METRES = 1e-3
"""Heights this near the floor are the floor, so that rounding does not turn a flat route into a ramp."""


def directions(character: Character, pins: list[wire.Pin], start: Motion | None = None) -> list[Direction]:
    """A direction for each pin. `start` is the pose that the clip starts from, if not the one that the rig is in."""
    found: list[Direction] = []
    for pin in pins:
        if pin["kind"] == "bone":
            found.append(bone_pin(character, pin))
        elif pin["kind"] == "pose":
            found.append(_key_pose(character, pin))
        elif pin["kind"] == "waypoints":
            found.append(_waypoints(character, pin))
        elif pin["kind"] == "path":
            points = _floor_points(character, pin["points"])
            found.append(Route(points, start=pin["start"], end=pin["end"], name=pin["name"]))
        elif pin["kind"] == "look" or pin["kind"] == "prop":
            found.append(cue(character, pin))
        elif floor := _floor_stood_on(character, pin, start):
            found.append(floor)
    return found


def bone_pin(character: Character, pin: wire.BonePin) -> Pin:
    """The pin on the joint that the bone is, controls or hangs from."""
    return bone_pins.bone_pin(
        character,
        pin["bone"],
        pin["frame"],
        location=pin["location"] if pin["axes"] else None,
        rotation=pin["rotation"] if pin["rotation_axes"] else None,
        axes=pin["axes"] or "xyz",
        rotation_axes=pin["rotation_axes"] or "xyz",
        until=pin["until"],
        impact=pin.get("impact", False),
        name=pin["name"],
    )


def _key_pose(character: Character, pin: wire.PosePin) -> KeyPose:
    frames = pin["until"] - pin["frame"] + 1
    samples = Samples.from_message(pin["pose"])
    places = len(samples.T_world_armature)
    moved = replace(samples, T_armature_bone=samples.T_armature_bone.repeat(places, axis=0), bases=None)
    pose = character.read(moved)[np.arange(frames) % places]
    return KeyPose(pin["frame"], pose, pin["placed"], name=pin["name"])


def _waypoints(character: Character, pin: wire.Waypoints) -> Route:
    return Route(
        _floor_points(character, pin["points"]),
        frames=pin["frames"],
        headings=[_heading(character, facing) if facing else None for facing in pin["facings"]],
        name=pin["name"],
        point_names=pin["point_names"],
    )


def _floor_stood_on(character: Character, pin: wire.FloorPin, start: Motion | None) -> Route | None:
    """The path as a floor, if it has any heights and the character starts on it."""
    points = _floor_points(character, pin["points"])
    if not points[:, 1].any():
        return None
    floor = Route(points, name=pin["name"], followed=False)
    return floor if floor.bears(start or character.standing) else None


def _floor_points(character: Character, world_points: np.ndarray) -> Float[np.ndarray, "points 3"]:
    points = character.to_engine(world_points)
    is_level = abs(points[:, 1]) <= _LEVEL_METRES
    points[is_level, 1] = 0
    return points


def _heading(character: Character, world_direction: list[float]) -> float:
    """Degrees to the left of the engine's +Z."""
    x, _, z = character.to_engine(world_direction) - character.to_engine((0, 0, 0))
    return float(np.degrees(np.arctan2(x, z)))
