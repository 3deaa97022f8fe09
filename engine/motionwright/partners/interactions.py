"""The table of what two characters can do together. To add something, add a row."""

from dataclasses import dataclass

from .beat import Contact, Phases
from .conversation import Conversation
from .embrace import Embrace
from .grasp import Grasp
from .strike import Strike


@dataclass(frozen=True)
class Interaction:
    label: str
    wording: str
    """A regular expression for the words that ask for it."""
    contact: Contact
    lead: Phases
    follower: Phases
    seconds: tuple[float, float, float]
    """Before, during and after the contact."""
    is_held: bool = False
    """Whether a longer clip lengthens the contact. Otherwise the two stand for longer afterwards."""
    step_metres: float = 0.0
    """How far each steps in for the contact, and back after it."""


_SHAKING = Phases.throughout("shake hands")
_HUGGING = Phases("take a step forward", "hug someone", "take a step back")
_HIGH_FIVE = Phases.throughout("high five")
_GUARD = "stand in a boxing stance"

_WORDS = r"(?:[\w'’]+ )"
"""Any one word, such as a name."""

INTERACTIONS = (
    Interaction(
        "The handshake",
        rf"hand[ -]?shak\w*|(?:shak\w+|shook|clasp\w*) {_WORDS}{{0,3}}hands?|shak\w+ on it",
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
        r"(?:high|hi)[ -]?(?:fiv\w+|5\w*)|(?:slap|smack)\w* (?:hands|palms)|(?:giv\w+|gave) \w+ five",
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
        rf"(?:hug|hugs|hugg\w+|embrac\w+|cuddl\w+)\b(?! {_WORDS}?(?:\w+sel(?:f|ves)|knees|wall))|arms a?round (?:each other|one another|him|her)",
        Embrace(),
        _HUGGING,
        _HUGGING,
        seconds=(1.4, 1.6, 1.5),
        is_held=True,
        step_metres=0.3,
    ),
    Interaction(
        "The punch",
        rf"(?:punch\w*|jabs?|socks?|slugs?|hits?|hitting|strikes?|struck)\b(?! {_WORDS}{{0,3}}(?:air|bag|ball|wall|door|drums?|pose|ground|floor|button)s?\b)",
        Strike("fist"),
        Phases(_GUARD, "punch with the {hand} hand", _GUARD),
        Phases("stand idle", "stagger back from a punch", "stagger back from a punch"),
        seconds=(1.1, 0.4, 1.5),
    ),
    Interaction(
        "The hand-over",
        rf"hand(?:s|ed|ing)?[ -]{_WORDS}{{0,4}}over\b(?! (?:the|his|her|their) (?:head|face|eyes|mouth|ears|heart))|handover|hand[ -]?off"
        rf"|(?:hands?|handed|handing|pass|passes|passed|passing|giv\w+|gave|offers?) (?:(?:him|her|them|the other) (?:an?|the|some\w*)\b|{_WORDS}{{1,4}}to\b|(?:an?|the|it|something)\b)",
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
    ),
    Interaction(
        "The argument",
        r"argu\w+|quarrel\w*|bicker\w*|(?:shout|yell)\w* at",
        Conversation(arm_lengths=1.3, turn_seconds=2.7),
        Phases.throughout("argue angrily with gestures"),
        Phases.throughout("stand with hands on hips"),
        seconds=(0.0, 8.0, 0.0),
        is_held=True,
    ),
    Interaction(
        "The conversation",
        rf"(?:talk\w*|chat|chats|chatt\w+|convers\w+|speak\w*|discuss\w*|gossip\w*|dialog\w*|small talk)\b(?! {_WORDS}{{0,3}}(?:\w*phone|radio|\w+sel(?:f|ves)|crowd|audience|camera))",
        Conversation(arm_lengths=1.4, turn_seconds=4.0),
        Phases.throughout("talk with gestures"),
        Phases.throughout("stand and listen, nodding"),
        seconds=(0.0, 8.0, 0.0),
        is_held=True,
    ),
)
"""Of two rows that match the same words, the earlier is meant: "give a high five" hands nothing over."""
