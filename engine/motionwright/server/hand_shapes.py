"""The hand shapes of a request, as the engine's own."""

from ..body.skeleton import SIDES, WRISTS
from ..errors import InputError
from ..hands.hand_shape import HandShape
from ..rigs.character import Character
from ..wire import hands as wire


def hand_shapes(character: Character, shapes: list[wire.HandShape]) -> list[HandShape]:
    """A value for each. Raises if one is set on a bone that is no part of a hand."""
    hand_of_joint = dict(zip(WRISTS, SIDES, strict=True))
    found = []
    for shape in shapes:
        hand = hand_of_joint.get(character.joint_of(shape["bone"])) if shape["bone"] else shape["hand"]
        if hand is None:
            raise InputError(
                f'"{shape["name"]}" sets the shape of a hand, but {shape["bone"]} is no part of one. '
                "Set its Hand to Automatic, or pin a hand."
            )
        found.append(HandShape(hand, shape["shape"], shape["frame"], shape["until"], shape["name"]))
    return found
