"""The verbs of motion: what part of the body each takes up, and which of them mean about the same.

A verb that is not here still reaches the model. The table only decides how a prompt is cut up.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from .tokens import Phrases


class Kind(Enum):
    GAIT = auto()
    """Travels for as long as it goes on."""
    TURN = auto()
    POSTURE = auto()
    """Can be kept up while the arms do something else."""
    BODY = auto()
    """Any other action of the whole body."""
    ARMS = auto()
    HEAD = auto()
    PHASE = auto()
    """Mostly names a part of a larger action, as "bend" does in a description of a jump."""
    LIGHT = auto()
    """Leaves the meaning to the word after it, as "do" does in "do a cartwheel"."""


class Form(Enum):
    PLAIN = auto()
    THIRD_PERSON = auto()
    """Also a plural, as in "three jumps"."""
    GERUND = auto()
    PAST = auto()


_FAMILIES = {
    Kind.GAIT: """
        walk stroll stride march amble saunter strut swagger trudge plod shuffle limp hobble waddle shamble stagger
            wander pace hike lumber wade advance approach retreat go move travel come leave enter proceed,
        step, run jog sprint dash race rush hurry charge flee trot gallop bolt chase scurry,
        sneak creep tiptoe prowl skulk stalk slink, strafe sidestep side-step sidle, backpedal, skip, crawl,
        moonwalk, skate, carry lug drag
    """,
    Kind.TURN: "turn rotate pivot u-turn about-face, spin twirl whirl pirouette",
    Kind.POSTURE: "stand idle wait pause rest stay freeze, sit, kneel, crouch, lie lay sleep, lounge",
    Kind.BODY: """
        jump leap hop bounce vault, kick roundhouse, squat, lunge, bow curtsy, duck, dodge evade, roll somersault,
        flip backflip frontflip, cartwheel, handstand, fall collapse die death faint topple, trip stumble slip,
        dance breakdance,
        climb ascend descend, swim, dive, slide, stop halt, stretch, push-up pushup press-up, sit-up situp crunch,
        burpee, stomp stamp,
        plank, jack, rise, pick pickup, put, push shove, pull, attack fight, flinch recoil, balance, sway, wake,
        celebrate, dig, sweep, dribble, tackle, exercise,
        panic, cower, shiver tremble, fidget, taunt, pose, meditate, surrender, hide, float, fly
    """,
    Kind.ARMS: """
        wave greet, clap applaud, punch jab uppercut hook boxing, slash stab strike chop slice hit smash, block parry,
        point, salute, beckon, shrug, cheer, gesture talk speak argue explain, drink sip, eat, smoke, read, write,
        type, text, call dial, throw toss hurl, catch, grab take fetch collect, hold clutch wield, drop release, place,
        draw unsheathe, sheathe holster, aim, shoot fire, reload, cast, open, close, knock, pray, cry sob weep, laugh,
        yawn, cough, sneeze, scratch, rub, wipe, wash, flex, juggle, shake, hug, slap, press, pour, stir, check,
        cross fold, cover, give, play, flap, touch, whistle, sing, shout yell,
        high-five, handshake, bump, cackle giggle chuckle, sigh, scream roar, tie, brush, paint, tap, lock unlock
    """,
    Kind.HEAD: "look glance stare scan peek peer gaze watch, nod, shake-head, smile",
    Kind.PHASE: """
        bend shift extend straighten raise lower lift swing lean tilt twist reach bring plant land return
        recover settle tuck pump drive whip snap brace keep maintain breathe exhale inhale relax hang spread thrust
        absorb transfer follow finish end convey suggest feel launch spring wind coil arch hunch slump adjust regain
    """,
    Kind.LIGHT: "do perform execute make deliver start begin continue try attempt break get have",
}
"""Commas divide the families. The first verb of a family is its name."""

HEAD_GESTURES = ("nod", "shake-head")
"""The families that the head does alone, and over and over."""

NEEDS_ITS_ARMS = (
    "crawl",
    "push-up",
    "plank",
    "handstand",
    "cartwheel",
    "roll",
    "flip",
    "climb",
    "swim",
    "burpee",
    "fall",
)
"""The families during which the arms can neither gesture nor carry."""

_IRREGULAR_PASTS = {
    "ran": "run",
    "sat": "sit",
    "stood": "stand",
    "fell": "fall",
    "knelt": "kneel",
    "leapt": "leap",
    "crept": "creep",
    "threw": "throw",
    "took": "take",
    "got": "get",
    "did": "do",
    "went": "go",
    "came": "come",
    "drank": "drink",
    "ate": "eat",
    "spun": "spin",
    "swung": "swing",
    "shook": "shake",
    "drew": "draw",
    "caught": "catch",
    "slid": "slide",
    "rose": "rise",
    "swam": "swim",
}
_ENDINGS = (
    ("ies", ("y",), Form.THIRD_PERSON),
    ("s", ("",), Form.THIRD_PERSON),
    ("es", ("",), Form.THIRD_PERSON),
    ("ying", ("ie",), Form.GERUND),
    ("ing", ("", "e"), Form.GERUND),
    ("ied", ("y",), Form.PAST),
    ("ed", ("", "e"), Form.PAST),
)
"""An ending, what may stand in its place in the plain verb, and the form that it makes."""
_WORDS_REMEMBERED = 4096


@dataclass(frozen=True)
class Verb:
    lemma: str
    family: str
    kind: Kind
    form: Form = Form.PLAIN

    @property
    def is_upper_body(self) -> bool:
        return self.kind in (Kind.ARMS, Kind.HEAD)

    @property
    def is_whole_body(self) -> bool:
        return self.kind in (Kind.GAIT, Kind.TURN, Kind.POSTURE, Kind.BODY)


VERBS = {
    lemma: Verb(lemma, family.split()[0], kind)
    for kind, families in _FAMILIES.items()
    for family in families.split(",")
    for lemma in family.split()
}

PHRASAL_VERBS = Phrases(
    {
        "get up, get back up, get to, stand up, stand back up, spring up": VERBS["rise"],
        "get down, take cover": VERBS["crouch"],
        "drop to, drop down, drop onto, drop dead, get knocked, pass out": VERBS["fall"],
        "get hit, get shot, get punched, take damage, take a hit": VERBS["flinch"],
        "lean against, lean on": VERBS["lounge"],
        "take a seat": VERBS["sit"],
        "push up, push ups, press ups": VERBS["push-up"],
        "sit ups": VERBS["sit-up"],
        "back up, back away, back off": VERBS["backpedal"],
        "come to a, slow to a": VERBS["stop"],
        "face left, face right, about face": VERBS["turn"],
        "push off, take off, follow through, take a breath, take a deep breath": VERBS["launch"],
        "set down, set it, set the": VERBS["put"],
        "let go": VERBS["release"],
        "pull out, take out": VERBS["draw"],
        "shake head, shake the head, shake his head, shake her head, shake their head, shake your head": VERBS[
            "shake-head"
        ],
        "turn head, turn the head, turn his head, turn her head, turn their head, turn your head": VERBS[
            "look"
        ],
        "turn on, turn off, turn a key, turn the": VERBS["press"],
        "turn over, roll over": VERBS["roll"],
        "hold still, hold it, hold for, hold the pose, hold that pose": VERBS["wait"],
    }
)
"""Where the words after a verb change what it does. The first word is in its plain form."""


def stems(word: str) -> list[tuple[str, Form]]:
    """The plain words that this one could be a form of, itself first."""
    if word in _IRREGULAR_PASTS:
        return [(_IRREGULAR_PASTS[word], Form.PAST)]
    found = [(word, Form.PLAIN)]
    for ending, replacements, form in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem == word or not stem:
            continue
        found += [(stem + replacement, form) for replacement in replacements]
        if form is not Form.THIRD_PERSON and stem[-1:] == stem[-2:-1]:
            found.append((stem[:-1], form))
    return found


@lru_cache(_WORDS_REMEMBERED)
def verb_of(word: str) -> Verb | None:
    """The verb that this word is a form of. "Crouch-walk" is its last part."""
    for stem, form in stems(word):
        if stem in VERBS:
            verb = VERBS[stem]
            return Verb(verb.lemma, verb.family, verb.kind, form)
    return verb_of(word.rpartition("-")[2]) if "-" in word else None
