"""Recipes for actions one after another."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from motionwright.body.motion import Motion

from ..captions.patterns import times
from ..captions.travel import describe_travel
from ..geometry import Geometry, Y
from .action import Action, Library, Unsuitable, draw_key
from .joining import UPRIGHT_PELVIS, best_seam, joined, overlap_frames
from .singles import keyed, with_stances
from .timing import LONGEST_SECONDS, cut_to_longest, retimed_at_rest, sustained

_GAITS = "stride (slow_walk|walk|fast_walk|jog|easy_run|run|sprint) forward"
_ONE_OFFS = "jump (up|forward)|small jump|hop|(high |low |)kick|punch|pick up"
_ON_THE_SPOT = f"{_ONE_OFFS}|jump up|turn|turn around|spin|step .*"
_OPENINGS = {_GAITS: 6, "stride .*": 1, _ON_THE_SPOT: 2, "keyed": 2, ".* to standing": 2, "standing to .*": 2}
"""The kinds of action that a chain starts with, and their odds."""
_CHAIN_LENGTHS = (2, 2, 3)
_REPEAT_COUNTS = (2, 2, 2, 3, 3, 4, 5)

_LARGEST_MISMATCH = 1.5
"""Between the `pose_features` at a seam. More than this slides visibly."""
_LARGEST_MISMATCH_WHEN_LOW = 1.05
"""A body on the floor cannot step across, so it must match better."""
_ALTERNATIVES = 5
"""How many other takes of the next action are tried for a better seam."""
_STEADY_SLACK_SECONDS = 1.0
"""A seam may cut this much from a gait or a held posture, which is enough to match the phase of a stride."""
_SLACK_SECONDS = 0.15
"""From any other action, whose ends matter."""
_CYCLE_SLACK_SECONDS = 0.6
"""From the pause between two repeats, and from the ends of a few counted steps."""

_GESTURE_SECONDS = (1.5, 3)
_STEADY_SECONDS = (2.5, 4.5)
_CHANGE_SECONDS = 3.5
"""Pieces last about as long as these three say, so that several fit in a clip."""
_FASTEST_CHANGE = 1.6
"""The most that a change of posture is sped up for that."""
_PAUSE_SECONDS = 0.3
"""Held at each end of a piece, for the overlap."""
_STANDING_SECONDS = (0.4, 1.2)
"""After counted steps."""
_COUNTED_WALK_SECONDS = (2.3, 5)
"""Enough for two to six steps."""
_GIVEN_SECONDS = (0.1, 0.5)
"""How much of the action before it a continuation starts with: what the engine gives a timeline block."""
_LONGEST_REST_AFTER_REPEATS = 1
_LONGEST_REST_AFTER_CONTINUING = 2
"""In seconds, so that the model learns to stay still once it has done what was asked."""


class _Extended(NamedTuple):
    """A motion with one more action joined on."""

    motion: Motion
    action: Action
    seam_frame: int


def _frames_between(seconds: tuple[float, float], library: Library, rng: Random) -> int:
    shortest, longest = seconds
    return rng.randint(library.frames_in(shortest), library.frames_in(longest))


def _piece(kinds: str, library: Library, rng: Random) -> Action:
    """An action of one of these kinds, ready to be joined to others."""
    if kinds == "keyed":
        return keyed(library, rng, rng.uniform(*_GESTURE_SECONDS))
    action = library.draw(kinds, rng)
    if action.steady:
        motion = sustained(action, _frames_between(_STEADY_SECONDS, library, rng), rng)
        return replace(action, pattern=action.pattern.replace("$cycle", ""), motion=motion)
    motion = with_stances(action, library, rng)
    speed = 1.0
    if " to " in action.kind:
        speed = min(max(len(motion) / library.frames_in(_CHANGE_SECONDS), 1), _FASTEST_CHANGE)
    pause = library.frames_in(_PAUSE_SECONDS)
    return replace(action, motion=retimed_at_rest(motion, speed, pause, pause))


def _opening(library: Library, rng: Random) -> Action:
    return _piece(draw_key(_OPENINGS, rng), library, rng)


def _next_kinds(previous: str, last: bool, rng: Random) -> str:
    """The kinds to draw the action from that follows one of this kind."""
    posture = previous.partition(" to ")[2]
    if posture not in ("", "standing"):
        return f"{posture} to standing"
    odds = {
        _GAITS: 3,
        "stride .*": 1.5,
        _ON_THE_SPOT: 3,
        "keyed": 3,
        "titled": 1,
        "standing to .*": 3 if last else 1,
    }
    if previous.startswith("stride"):
        odds |= {_GAITS: 0.7, "standing": 0.6}
    return draw_key(odds, rng)


def _slack(action: Action, library: Library) -> int:
    """The frames that a seam may cut from the action."""
    return library.frames_in(_STEADY_SLACK_SECONDS if action.steady else _SLACK_SECONDS)


def _extended(motion: Motion, previous: Action, last: bool, library: Library, rng: Random) -> _Extended:
    """The motion, which ends in `previous`, with the best-fitting of a few takes of another action joined on."""
    if previous.kind == "keyed final":
        raise Unsuitable
    kinds = _next_kinds(previous.kind, last, rng)
    options = [_piece(kinds, library, rng)]
    if kinds != "keyed":
        options += [_piece(options[0].kind, library, rng) for _ in range(_ALTERNATIVES)]
    slack = _slack(previous, library)
    seams = [best_seam(motion, option.motion, slack, _slack(option, library)) for option in options]
    seam, action = min(zip(seams, options, strict=True), key=lambda pair: pair[0].mismatch)
    upright = motion.root[-1, Y] > UPRIGHT_PELVIS
    if seam.mismatch > (_LARGEST_MISMATCH if upright else _LARGEST_MISMATCH_WHEN_LOW):
        raise Unsuitable
    return _Extended(joined(motion, action.motion, seam), action, seam.leaving)


def chained(library: Library, rng: Random) -> Action:
    """Two or three actions, all named."""
    action = _opening(library, rng)
    count = rng.choice(_CHAIN_LENGTHS)
    motion = action.motion
    pattern = f"({action.pattern})"
    for number in range(2, count + 1):
        previous = action
        motion, action, _ = _extended(motion, previous, number == count, library, rng)
        if action.kind == previous.kind != "keyed":
            raise Unsuitable
        words = "$stop" if action.kind == "standing" else action.pattern
        pattern += f" $then ({words})"
    if len(motion) > library.frames_in(LONGEST_SECONDS):
        raise Unsuitable
    return Action("chain", pattern, motion)


def repeated(library: Library, rng: Random) -> Action:
    """The same action two to five times, counted."""
    action = _piece(rng.choice((_ONE_OFFS, "jump up")), library, rng)
    count = rng.choice(_REPEAT_COUNTS)
    once = action.motion
    # An overlap at each end, and as much again between them, must be left of each repeat.
    spare = len(once) - 3 * overlap_frames(library.fps)
    if spare < 0:
        raise Unsuitable
    slack = min(spare // 2, library.frames_in(_CYCLE_SLACK_SECONDS))
    motion = once
    for _ in range(count - 1):
        seam = best_seam(motion, once, slack, slack)
        if seam.mismatch > _LARGEST_MISMATCH:
            raise Unsuitable
        motion = joined(motion, once, seam)
    room = library.frames_in(LONGEST_SECONDS) - len(motion)
    if room < 0:
        raise Unsuitable
    rest = rng.randint(0, min(library.frames_in(_LONGEST_REST_AFTER_REPEATS), room))
    words = action.pattern.replace(times(1), times(count))
    return Action(action.kind, words, retimed_at_rest(motion, 1, 0, rest))


def counted_steps(library: Library, rng: Random) -> Action:
    """From standing, a few steps, and standing again. The captioning rules do the counting."""
    overlap = overlap_frames(library.fps)
    standing = library.draw("standing", rng)
    closing = sustained(standing, overlap + _frames_between(_STANDING_SECONDS, library, rng), rng)
    opening = closing[: overlap + library.frames_in(_PAUSE_SECONDS)]
    stride = library.draw("stride (slow_walk|walk) (forward|backward)", rng)
    walk = sustained(stride, _frames_between(_COUNTED_WALK_SECONDS, library, rng), rng)

    slack = library.frames_in(_CYCLE_SLACK_SECONDS)
    motion = joined(opening, walk, best_seam(opening, walk, 0, slack))
    motion = joined(motion, closing, best_seam(motion, closing, slack, 0))
    described = describe_travel(Geometry.of(motion))
    if not described or not described.kind.endswith("steps"):
        raise Unsuitable
    return Action(described.kind, described.pattern, motion)


def continued(library: Library, rng: Random) -> Action:
    """The end of one action and all of the next, which alone is named. Someone on the floor gets up first."""
    before = _opening(library, rng)
    motion, action, seam_frame = _extended(before.motion, before, True, library, rng)
    if not before.kind.endswith("to standing"):
        given = _frames_between(_GIVEN_SECONDS, library, rng)
        motion = motion[max(seam_frame - given, 0) :]
    rest = rng.randint(0, library.frames_in(_LONGEST_REST_AFTER_CONTINUING))
    motion = retimed_at_rest(motion, 1, 0, rest)
    return replace(action, motion=cut_to_longest(motion), steady=False)
