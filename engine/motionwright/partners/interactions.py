"""The table of what two characters can do together. To add something, add a row."""

from dataclasses import dataclass

from . import wordings
from .beat import Contact, Phases
from .conversation import Conversation
from .embrace import Embrace
from .grasp import Grasp
from .strike import Strike


@dataclass(frozen=True)
class Interaction:
    label: str
    wordings: tuple[str, ...]
    contact: Contact
    lead: Phases
    follower: Phases
    seconds: tuple[float, float, float]
    """Before, during and after the contact."""
    is_held: bool = False
    """Whether a longer clip lengthens the contact. Otherwise the two stand for longer afterwards."""
    is_one_way: bool = False
    """Whether one does it to the other, so that "each other" asks for it twice."""
    step_metres: float = 0.0
    """How far each steps in for the contact, and back after it."""


_SHAKING = Phases.throughout("shake hands")
_HUGGING = Phases("take a step forward", "hug someone", "take a step back")
_HIGH_FIVE = Phases.throughout("high five")
_GUARD = "stand in a boxing stance"

INTERACTIONS = (
    Interaction(
        "The handshake",
        wordings.HANDSHAKE,
        Grasp(
            rise=-0.56,
            reach=0.86,
            fingers=(0.15, -0.25, 1),
            palm=(1, 0, 0),
            shape="hold",
            pump=0.06,
            way_in=((0.3, (-0.1, -0.05, -0.25)),),
            way_out=((0.3, (-0.1, -0.1, -0.25)),),
        ),
        _SHAKING,
        _SHAKING,
        seconds=(1.0, 1.3, 1.1),
        is_held=True,
    ),
    Interaction(
        "The high five",
        wordings.HIGH_FIVE,
        Grasp(
            rise=0.55,
            reach=0.88,
            fingers=(0.1, 1, 0),
            palm=(0, 0, 1),
            shape="flat",
            way_in=((0.25, (-0.25, -0.1, -0.5)),),
            way_out=((0.3, (-0.2, -0.2, -0.3)),),
        ),
        _HIGH_FIVE,
        _HIGH_FIVE,
        seconds=(0.9, 0.07, 1.3),
    ),
    Interaction(
        "The hug",
        wordings.HUG,
        Embrace(),
        _HUGGING,
        _HUGGING,
        seconds=(1.4, 1.6, 1.5),
        is_held=True,
        step_metres=0.3,
    ),
    Interaction(
        "The punch",
        wordings.PUNCH,
        Strike("fist"),
        Phases(_GUARD, "punch", _GUARD),
        Phases("stand idle", "stagger back from a punch", "stagger back from a punch"),
        seconds=(1.1, 0.4, 1.5),
        is_one_way=True,
    ),
    Interaction(
        "The hand-over",
        wordings.HAND_OVER,
        Grasp(
            rise=-0.4,
            reach=0.82,
            fingers=(0.1, 0, 1),
            palm=(1, 0, 0),
            shape="hold",
            thing_metres=0.07,
            way_in=((0.35, (-0.12, -0.08, -0.25)),),
            way_out=((0.4, (-0.12, -0.08, -0.3)),),
        ),
        Phases.throughout("hand something over"),
        Phases.throughout("take something from someone"),
        seconds=(1.2, 0.5, 1.3),
        is_one_way=True,
    ),
    Interaction(
        "The argument",
        wordings.ARGUMENT,
        Conversation(arm_lengths=1.3, turn_seconds=2.7),
        Phases.throughout("argue angrily with gestures"),
        Phases.throughout("stand with hands on hips"),
        seconds=(0.0, 8.0, 0.0),
        is_held=True,
    ),
    Interaction(
        "The conversation",
        wordings.CONVERSATION,
        Conversation(arm_lengths=1.4, turn_seconds=4.0),
        Phases.throughout("talk with gestures"),
        Phases.throughout("stand and listen, nodding"),
        seconds=(0.0, 8.0, 0.0),
        is_held=True,
    ),
)
"""Of two rows that match the same words, the earlier is meant: "give a high five" hands nothing over."""
