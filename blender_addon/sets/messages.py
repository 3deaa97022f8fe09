"""From the chosen set and seat to the engine's request."""

import bpy
import numpy as np

from ..actions.parent_motion import StillWorld
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from .members import scenery_among
from .meshes import meshes_of
from .reading import edits, read_set
from .settings import SetChoice

_NO_PROGRESS = (0.0, 0.0)


def _set_pin(
    collection: bpy.types.Collection, things: list[bpy.types.Object], T_still_world: np.ndarray
) -> Work[wire.sets.SetPin]:
    """The set by its key. Its triangles are sent first, if the engine does not have them."""
    what = f'The set "{collection.name}"'
    read = read_set(things, what)
    if not len(read.meshes.triangles):
        raise UserError(f"{what} has no surfaces in this view layer, besides the character and its props.")
    known = yield from ask(wire.sets.ASK, wire.sets.KeyRequest(key=read.key), _NO_PROGRESS)
    if not known["is_loaded"]:
        meshes = wire.sets.LoadRequest(
            key=read.key, vertices=read.meshes.vertices, triangles=read.meshes.triangles
        )
        yield from ask(wire.sets.LOAD, meshes, _NO_PROGRESS)
    return wire.sets.SetPin(kind="set", key=read.key, world=T_still_world)


def _seat_pin(
    seat: bpy.types.Object, parts: list[bpy.types.Object], T_still_world: np.ndarray
) -> wire.sets.SeatPin:
    meshes = meshes_of(parts, f'The seat "{seat.name}"')
    return wire.sets.SeatPin(
        kind="seat",
        name=seat.name,
        vertices=np.einsum("ij,vj->vi", T_still_world[:3, :3], meshes.vertices) + T_still_world[:3, 3],
        triangles=meshes.triangles,
        world=T_still_world @ np.array(seat.matrix_world),
    )


def surroundings(
    armature: bpy.types.Object, choice: SetChoice, still: StillWorld | None
) -> Work[list[wire.sets.SetPin | wire.sets.SeatPin]]:
    """The set and the seat as they are on the current frame. The seat is part of the set, wherever it is kept."""
    scene = bpy.context.scene
    collection = choice.collection(scene)
    seat = choice.seat(scene)
    if collection is None and seat is None:
        return []
    scene.motionwright_scenery.stamp()
    T_still_world = still.from_world(armature) if still else np.eye(4)
    pins: list[wire.sets.SetPin | wire.sets.SeatPin] = []
    seat_parts = scenery_among([seat, *seat.children_recursive], armature) if seat else []
    if seat:
        pins.append(_seat_pin(seat, seat_parts, T_still_world))
    if collection:
        things = list(dict.fromkeys(scenery_among(collection.all_objects, armature) + seat_parts))
        pins.append((yield from _set_pin(collection, things, T_still_world)))
    return pins


def set_state(choice: SetChoice) -> list[object]:
    """A value that changes whenever the user changes the set or moves the seat."""
    scene = bpy.context.scene
    try:
        collection = choice.collection(scene)
        seat = choice.seat(scene)
    except UserError:  # Renamed or deleted, which making the shot again will say.
        return [None]
    return [
        collection and (collection.session_uid, len(collection.all_objects), edits()),
        seat and seat.session_uid,
        seat and seat.animation_data is None and seat.matrix_basis.copy(),
    ]
