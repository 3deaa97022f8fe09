"""Recipes for actions one after another."""

from dataclasses import replace
from random import Random

from motionwright.body.motion import Motion
from motionwright.body.skeleton import FPS

from ..captions.patterns import times
from ..captions.travel import describe_travel
from ..geometry import Body
from .action import Action, Library, Unsuitable
from .joining import OVERLAP, UPRIGHT_PELVIS, best_seam, joined
from .singles import GAITS, LONGEST, going_on, keyed, settled
from .timing import retimed

_ONE_OFFS = "jump (up|forward)|small jump|hop|(high |low |)kick|punch|pick up"
_STANDING = f"{_ONE_OFFS}|jump up|turn|turn around|spin|step .*"
_OPENINGS = {GAITS: 6.0, "stride .*": 1, _STANDING: 2, "keyed": 2, ".* to standing": 2, "standing to .*": 2}
_LARGEST_MISMATCH, _WHEN_LOW, _TRIES = 1.5, 0.7, 5
_PAUSE, _CHANGE_FRAMES, _FASTEST_CHANGE = 6, 70, 1.6
"""A change of posture is sped up towards so many frames, so that several actions fit in a clip."""


def _drawn(odds: dict[str, float], rng: Random) -> str:
    return rng.choices(list(odds), list(odds.values()))[0]


def _piece(kinds: str, library: Library, rng: Random) -> Action:
    if kinds == "keyed":
        return keyed(library, rng, rng.uniform(1.5, 3))
    action = library.draw(kinds, rng)
    if action.steady:
        words = action.pattern.replace("$cycle", "")
        return replace(action, pattern=words, motion=going_on(action, rng.randint(50, 90), rng))
    motion = settled(action, library, rng)
    speed = min(max(len(motion) / _CHANGE_FRAMES, 1), _FASTEST_CHANGE) if " to " in action.kind else 1
    return replace(action, motion=retimed(motion, speed, _PAUSE, _PAUSE))


def _slack(steady: bool) -> int:
    """The frames that a seam may cut from an action."""
    return 20 if steady else 3


def _followed(
    motion: Motion, previous: Action, last: bool, library: Library, rng: Random
) -> tuple[Motion, Action, int]:
    """The motion with the best-fitting of a few actions joined on; that action; and the frame at which it starts."""
    if previous.kind == "keyed final":
        raise Unsuitable
    kinds = _next_kinds(previous.kind, last, rng)
    first = _piece(kinds, library, rng)
    options = [first, *(_piece(first.kind, library, rng) for _ in range(_TRIES * (kinds != "keyed")))]
    seams = [best_seam(motion, a.motion, _slack(previous.steady), _slack(a.steady)) for a in options]
    (mismatch, i, j), action = min(zip(seams, options, strict=True), key=lambda pair: pair[0])
    if mismatch > _LARGEST_MISMATCH * (1 if motion.root[-1, 1] > UPRIGHT_PELVIS else _WHEN_LOW):
        raise Unsuitable
    return joined(motion, action.motion, i, j), action, i


def _next_kinds(previous: str, last: bool, rng: Random) -> str:
    """What can follow an action of this kind."""
    posture = previous.partition(" to ")[2]
    if posture not in ("", "standing"):
        return f"{posture} to standing"
    options = {
        GAITS: 3,
        "stride .*": 1.5,
        _STANDING: 3,
        "keyed": 3,
        "titled": 1,
        "standing to .*": 3 if last else 1,
    }
    if previous.startswith("stride"):
        options |= {GAITS: 0.7, "standing": 0.6}
    return _drawn(options, rng)


def _opening(library: Library, rng: Random) -> Action:
    return _piece(_drawn(_OPENINGS, rng), library, rng)


def chained(library: Library, rng: Random) -> Action:
    """Two or three actions, all named."""
    action, count = _opening(library, rng), rng.choice((2, 2, 3))
    motion, pattern = action.motion, f"({action.pattern})"
    for step in range(1, count):
        previous = action
        motion, action, _ = _followed(motion, previous, step == count - 1, library, rng)
        if action.kind == previous.kind != "keyed":
            raise Unsuitable
        pattern += f" $then ({'$stop' if action.kind == 'standing' else action.pattern})"
    if len(motion) > LONGEST:
        raise Unsuitable
    return Action("chain", pattern, motion)


def repeated(library: Library, rng: Random) -> Action:
    """The same action two to five times, counted."""
    action = _piece(rng.choice((_ONE_OFFS, "jump up")), library, rng)
    count = rng.choice((2, 2, 2, 3, 3, 4, 5))
    motion = once = action.motion
    slack = min((len(once) - 3 * OVERLAP) // 2, 12)
    if slack < 0:
        raise Unsuitable
    for _ in range(count - 1):
        mismatch, i, j = best_seam(motion, once, slack, slack)
        if mismatch > _LARGEST_MISMATCH:
            raise Unsuitable
        motion = joined(motion, once, i, j)
    if len(motion) > LONGEST:
        raise Unsuitable
    words = action.pattern.replace(times(1), times(count))
    return Action(action.kind, words, retimed(motion, 1, 0, rng.randint(0, min(FPS, LONGEST - len(motion)))))


def counted_steps(library: Library, rng: Random) -> Action:
    """From standing, a few steps, and standing again. The rules do the counting."""
    idle = going_on(library.draw("standing", rng), OVERLAP + rng.randint(8, 24), rng)
    stride = library.draw("stride (slow_walk|walk) (forward|backward)", rng)
    opening, walk = idle[: OVERLAP + _PAUSE], going_on(stride, rng.randint(46, 100), rng)
    motion = joined(opening, walk, *best_seam(opening, walk, 0, 12)[1:])
    motion = joined(motion, idle, *best_seam(motion, idle, 12, 0)[1:])
    described = describe_travel(Body(motion.positions))
    if not described or not described[0].endswith("steps"):
        raise Unsuitable
    return Action(*described, motion)


def continued(library: Library, rng: Random) -> Action:
    """The end of one action and all of the next, which alone is named. Someone on the floor gets up first."""
    before = _opening(library, rng)
    motion, action, seam = _followed(before.motion, before, True, library, rng)
    start = 0 if before.kind.endswith("to standing") else max(seam - rng.randint(2, 10), 0)
    motion = retimed(motion[start:], 1, 0, rng.randint(0, 2 * FPS))
    return replace(action, motion=motion[:LONGEST], steady=False)
