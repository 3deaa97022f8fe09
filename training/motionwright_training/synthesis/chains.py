"""Recipes for actions one after another."""

from dataclasses import replace
from random import Random

from motionwright.body.motion import Motion
from motionwright.body.skeleton import FPS

from ..captions.patterns import times
from ..captions.travel import describe_travel
from ..geometry import Body
from .action import Action, Library, Unsuitable
from .joining import OVERLAP, best_seam, joined
from .singles import GAITS, LONGEST, going_on, keyed, settled
from .timing import fitted

_ONE_OFFS = "jump (up|forward)|small jump|hop|(high |low |)kick|punch|pick up"
_STANDING = f"{_ONE_OFFS}|jump up|turn|turn around|spin|step .*"
_LARGEST_MISMATCH, _TRIES = 1.5, 5


def _piece(kinds: str, library: Library, rng: Random) -> Action:
    if kinds == "keyed":
        return keyed(library, rng, rng.uniform(1.5, 3))
    action = library.draw(kinds, rng)
    if action.steady:
        words = action.pattern.replace("$cycle", "")
        return replace(action, pattern=words, motion=going_on(action, rng.randint(50, 90), rng))
    motion = settled(action, library, rng)
    return replace(
        action,
        motion=fitted(motion, min(max(len(motion) / 70, 1), 1.6) if " to " in action.kind else 1, 6, 6),
    )


def _followed(
    motion: Motion, steady: bool, kinds: str, library: Library, rng: Random
) -> tuple[Motion, Action, int]:
    """The motion with the best-fitting of a few actions joined on; that action; and the frame at which it starts."""
    first = _piece(kinds, library, rng)
    options = [first, *(_piece(first.kind, library, rng) for _ in range(_TRIES * (kinds != "keyed")))]
    seams = [
        best_seam(motion, option.motion, 20 if steady else 3, 20 if option.steady else 3)
        for option in options
    ]
    (mismatch, i, j), action = min(zip(seams, options, strict=True), key=lambda pair: pair[0])
    if mismatch > _LARGEST_MISMATCH * (1 if motion.root[-1, 1] > 0.7 else 0.7):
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
    return rng.choices(list(options), list(options.values()))[0]


def _opening(library: Library, rng: Random) -> Action:
    kinds = rng.choices(
        (GAITS, "stride .*", _STANDING, "keyed", ".* to standing", "standing to .*"), (6, 1, 2, 2, 2, 2)
    )
    return _piece(kinds[0], library, rng)


def chained(library: Library, rng: Random) -> Action:
    action, count = _opening(library, rng), rng.choice((2, 2, 3))
    motion, pattern = action.motion, f"({action.pattern})"
    for step in range(1, count):
        if action.kind == "keyed final":
            raise Unsuitable
        previous, kinds = action.kind, _next_kinds(action.kind, step == count - 1, rng)
        motion, action, _ = _followed(motion, action.steady, kinds, library, rng)
        if action.kind == previous != "keyed":
            raise Unsuitable
        pattern += f" $then ({'$stop' if action.kind == 'standing' else action.pattern})"
    if len(motion) > LONGEST:
        raise Unsuitable
    return Action("chain", pattern, motion)


def repeated(library: Library, rng: Random) -> Action:
    """The same action two to five times, counted."""
    action, count = (
        _piece(rng.choice((_ONE_OFFS, "jump up")), library, rng),
        rng.choice((2, 2, 2, 3, 3, 4, 5)),
    )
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
    return Action(action.kind, words, fitted(motion, 1, 0, rng.randint(0, min(FPS, LONGEST - len(motion)))))


def counted_steps(library: Library, rng: Random) -> Action:
    """From standing, a few steps, and standing again. The rules do the counting."""
    idle = going_on(library.draw("standing", rng), OVERLAP + rng.randint(8, 24), rng)
    walk = going_on(
        library.draw("stride (slow_walk|walk) (forward|backward)", rng), rng.randint(46, 100), rng
    )
    motion = joined(idle[: OVERLAP + 6], walk, *best_seam(idle[: OVERLAP + 6], walk, 0, 12)[1:])
    motion = joined(motion, idle, *best_seam(motion, idle, 12, 0)[1:])
    described = describe_travel(Body(motion.positions))
    if not described or not described[0].endswith("steps"):
        raise Unsuitable
    return Action(*described, motion)


def continued(library: Library, rng: Random) -> Action:
    """The end of one action and all of the next, which alone is named. Someone on the floor gets up first."""
    before = _opening(library, rng)
    if before.kind == "keyed final":
        raise Unsuitable
    motion, action, seam = _followed(
        before.motion, before.steady, _next_kinds(before.kind, True, rng), library, rng
    )
    start = 0 if before.kind.endswith("to standing") else max(seam - rng.randint(2, 10), 0)
    return replace(
        action, motion=fitted(motion[start:], 1, 0, rng.randint(0, 2 * FPS))[:LONGEST], steady=False
    )
