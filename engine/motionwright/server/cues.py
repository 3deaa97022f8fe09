"""The looks and props of a request as the engine's own directions, and the grips that go back with the reply."""

from collections.abc import Sequence

import numpy as np

from ..body import quaternions
from ..body.skeleton import BODY_PARTS, JOINTS, SIDES, WRISTS
from ..directing.acting.props.grips import Grips
from ..errors import InputError
from ..pins.look_at import LookAt
from ..pins.prop import Grip, Handle, Prop
from ..rigs.bone_pins import bone_matrix, bone_pin
from ..rigs.character import Character
from ..rigs.matrices import origin_of, rotation_of
from ..wire import cues as wire
from ..wire.generate import Pin


def cue(character: Character, pin: wire.LookPin | wire.PropPin) -> LookAt | Prop:
    if pin["kind"] == "look":
        return LookAt(character.to_engine(pin["target"]), pin["frame"], pin["until"], pin["name"])
    return _prop(character, pin)


def _hand(character: Character, pin: wire.PropPin) -> str:
    bone = pin["grip"]["bone"] if pin["grip"] else pin["bone"]
    if not bone:
        return pin["hand"]
    joint = character.joint_of(bone)
    for side, wrist in zip(SIDES, WRISTS, strict=True):
        if joint == wrist or (joint in BODY_PARTS[f"{side}_arm"] and not pin["grip"]):
            return side
    if pin["grip"]:
        raise InputError(
            f"{pin['thing']} hangs from {bone}, which is no hand. Clear its parent, or parent it to a hand."
        )
    raise InputError(f"{pin['name']} names the bone {bone}, which is no hand. Choose a bone of a hand.")


def _handle(character: Character, marked: np.ndarray | None) -> Handle | None:
    if marked is None:
        return None
    point, towards_thumb = character.to_engine(marked)
    return Handle(point, towards_thumb - point)


def _grip(character: Character, grip: wire.Grip | None) -> Grip | None:
    if grip is None:
        return None
    matrix = grip["matrix"].astype(float)
    pin = bone_pin(
        character, grip["bone"], 0, origin_of(matrix), quaternions.from_matrix(rotation_of(matrix))
    )
    rotation = np.asarray(pin.rotation)
    return Grip(np.asarray(pin.position) - quaternions.rotate(rotation, np.asarray(pin.offset)), rotation)


def _prop(character: Character, pin: wire.PropPin) -> Prop:
    def in_engine(points: np.ndarray | None) -> np.ndarray | None:
        return None if points is None else character.to_engine(points)

    return Prop(
        character.to_engine(pin["triangles"]),
        _hand(character, pin),
        pin["frame"],
        pin["until"],
        thing=pin["thing"],
        upright=pin["upright"],
        two_handed=pin["two_handed"],
        handle=_handle(character, pin["handle"]),
        second_handle=_handle(character, pin["second_handle"]),
        grip=_grip(character, pin["grip"]),
        put_down=in_engine(pin["put_down"]),
        surfaces=in_engine(pin["surfaces"]),
        name=pin["name"],
    )


def held_props(character: Character, pins: Sequence[Pin]) -> dict[str, wire.HeldProp]:
    """For each prop's pin, the bone that carries it, and its place in that hand."""
    found = {}
    for pin in pins:
        if pin["kind"] == "prop":
            prop = _prop(character, pin)
            bone = character.bones[JOINTS[WRISTS[prop.side]]]
            wrist = Grips(prop, character).wrist_in_hand
            T_world_bone = bone_matrix(character, bone, wrist.position, wrist.rotation)
            found[pin["name"]] = wire.HeldProp(
                bone=bone, T_bone_prop=np.linalg.inv(T_world_bone) @ pin["matrix"]
            )
    return found
