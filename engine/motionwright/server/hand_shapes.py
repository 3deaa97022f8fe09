"""The hand shapes of a request, as the engine's own."""

from ..body.skeleton import SIDES, WRISTS
from ..hands.hand_shape import HandShape
from ..rigs.character import Character
from ..wire import hands as wire


def hand_shapes(character: Character, shapes: list[wire.HandShape]) -> list[HandShape]:
    """One that is set on a bone counts only if that bone is part of a hand."""
    hand_of_joint = dict(zip(WRISTS, SIDES, strict=True))
    found = []
    for shape in shapes:
        hand = hand_of_joint.get(character.joint_of(shape["bone"])) if shape["bone"] else shape["hand"]
        if hand is not None:
            found.append(HandShape(hand, shape["shape"], shape["frame"], shape["until"], shape["name"]))
    return found
