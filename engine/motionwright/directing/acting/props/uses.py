"""What each block does with a prop, and making sure that the right hand does it."""

import re
from dataclasses import replace
from enum import Enum, auto

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ....body import quaternions
from ....body.easing import freedom, smoothstep
from ....body.mirroring import mirrored
from ....body.motion import Motion
from ....body.skeleton import BODY_PARTS, PELVIS, WRISTS
from ....pins.prop import Prop
from ...blocks import Block
from ..script import Script
from .hold import Hold

Share = Float[np.ndarray, " frames"]


class Use(Enum):
    CARRY = auto()
    """The block is about something else."""
    WIELD = auto()
    """The prop goes where the model puts the hand."""
    TIP = auto()
    """The same, even for a prop that is otherwise kept upright."""
    DRINK = auto()
    EAT = auto()
    AIM = auto()
    RELOAD = auto()


def _words(*beginnings: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(beginnings)})", re.IGNORECASE)


_WORDS_OF_USES = {
    Use.DRINK: _words("drink", "drank", "sip", "swig", "gulp", "chug"),
    Use.EAT: _words(r"eat(?:s|ing)?\b", "bit(?:e|ing)", "sniff", "smell", "tast(?:e|ing)", "lick"),
    Use.RELOAD: _words("reload"),
    Use.AIM: _words(
        r"aim(?:s|ing)?\b", "shoot", "archer", "arrow", r"draws? (?:a|the|h[ie]\w+) bow", r"fir(?:es?|ing)\b"
    ),
    Use.TIP: _words("pour", "throw", "toss", "smash", "phone", "spill", "empt(?:y|ie)"),
    Use.WIELD: _words(
        *("swing", "slash", "stab", "thrust", "attack", "strik", "chop", "hack", "hammer", "parr(?:y|ie)"),
        *("block", "combo", "combat", "fight", "toast", "cheers", "offer", "sweep", "dig", "cast"),
    ),
}
"""The first that matches counts."""
_ONLY_CARRIES = _words(
    "pick|grab|tak(?:e|ing)|put|plac(?:e|ing)|carr(?:y|ie)|hold|idle|stand|walk|run|jog|sit"
)
"""A prompt that names the prop with one of these does not wield it."""
_TAKES = _words(
    "pick",
    "grab",
    "grasp",
    "lift",
    "fetch",
    "reach",
    r"tak(?:es?|ing) (?:the|it|up|h[ie]|an? (?!step|bow|seat|hit|look|brea|walk|swing|sip|shot|drink))",
)
_PUTS_DOWN = _words(r"put", r"plac(?:e|ing)", r"sets? ", "setting", r"lays? (?:the|it|h[ie])", "drop")
_NAMES_A_SIDE = re.compile(r"\b(?:left|right|both|two)[- ](?:hand|arm)", re.IGNORECASE)

_ONE_HANDED_USES = (Use.WIELD, Use.TIP, Use.DRINK, Use.EAT)
"""In the others the free hand has as much to do as the prop's."""
_CHANGE_SECONDS = 0.5
"""The time in which an arm goes from one use to the next."""
_BLUR_TAIL = 0.05
"""This much of a blur is cut off, so that a change is wholly over after its time."""
_CLEARLY_BUSIER_METRES = 0.1
"""By this much one hand must be busier than the other for the action to be that hand's."""
_BUSY_SECONDS = 0.12
"""A hand's business is its height, plus the distance that it covers in this time."""
_BUSIEST_SHARE = 0.8
"""The quantile of that over a block by which the hands are compared."""
_PINNED_SECONDS = 0.8
"""Hands are not exchanged this near to a pin on either."""


def _names(text: str, thing: str) -> bool:
    """Whether the text has a word of an object's name, such as "Sword" of "1H_Sword.001"."""
    return any(word in text.lower() for word in re.findall(r"[^\W\d_]{3,}", thing.lower()))


def use_in(block: Block, thing: str) -> Use:
    text = block.description
    for use, words in _WORDS_OF_USES.items():
        if words.search(text):
            return use
    return Use.WIELD if _names(text, thing) and not _ONLY_CARRIES.search(text) else Use.CARRY


def moments_of_props(script: Script) -> dict[int, int]:
    """The frame of each pick-up and put-down, by the number of the nearest span whose prompt speaks of one."""
    moments: dict[int, int] = {}
    for prop in script.of_kind(Prop):
        for frame, words in ((prop.frame, _TAKES), (prop.until, _PUTS_DOWN)):
            spans = {
                number: frames
                for number, (frames, block) in enumerate(script.spans)
                if number not in moments and words.search(block.prompt)
            }
            if spans and frame is not None and script.frames.start < frame < script.frames[-1]:
                distances = {
                    number: max(frames.start - frame, frame - frames[-1]) for number, frames in spans.items()
                }
                moments[min(distances, key=distances.__getitem__)] = frame
    return moments


def with_hand_named(script: Script, hold: Hold) -> Script:
    """The script with the prop's hand named in each prompt that uses the prop and names none.

    What the words alone put in a hand is taken out of it, if that is this prop: it may be in the other one.
    """
    prop = hold.grips.prop
    blocks = []
    for frames, block in script.spans:
        is_held = frames.start <= hold.until and hold.frame < frames.stop
        is_the_only_thing = is_held and len(block.held) == 1
        others = [held for held in block.held if not (is_the_only_thing or _names(held.thing, prop.thing))]
        block = replace(block, held=tuple(others))
        needs_a_hand = use_in(block, prop.thing) in _ONE_HANDED_USES and not (
            block.layers or hold.grips.is_two_handed
        )
        if is_held and needs_a_hand and not _NAMES_A_SIDE.search(block.prompt):
            prompt = f"{block.prompt} with the {prop.hand} hand"
            block = replace(block, prompt=prompt, reading=prompt)
        blocks.append(block)
    return replace(script, blocks=blocks) if len(blocks) == len(script.blocks) else script


def without_miming(script: Script, hold: Hold) -> Script:
    """The script with a rest in place of any drinking or eating that would go on after the prop is put down."""
    frames, block = script.spans[number := script.span_at(hold.until)]
    seconds_after = (block.seconds or 0) * (frames[-1] - hold.until) / len(frames)
    is_consumed = use_in(block, hold.grips.prop.thing) in (Use.DRINK, Use.EAT)
    if hold.left_at is None or not is_consumed or seconds_after < _CHANGE_SECONDS:
        return script
    blocks = [each for _, each in script.spans]
    blocks[number : number + 1] = [
        replace(block, seconds=(block.seconds or 0) - seconds_after),
        Block.literal("idle", seconds_after),
    ]
    return replace(script, blocks=blocks)


def steady(values: np.ndarray, motion: Motion, seconds: float) -> np.ndarray:
    """The values blurred over time, and round the seam of a loop."""
    ends = "nearest" if motion.stride is None else "wrap"
    return ndimage.gaussian_filter1d(values, seconds * motion.fps, axis=0, mode=ends)


def frames_of_use(script: Script, hold: Hold, motion: Motion, *uses: Use) -> Bool[np.ndarray, " frames"]:
    is_used = np.zeros(len(motion), bool)
    for frames, block in script.spans:
        is_used[frames.start : frames.stop] = use_in(block, hold.grips.prop.thing) in uses
    is_used[: script.frames.start] = is_used[script.frames.start]
    is_used[script.frames.stop :] = is_used[script.frames[-1]]
    return is_used


def frames_of_reloading(script: Script, hold: Hold, motion: Motion) -> Bool[np.ndarray, " frames"]:
    """Those on which a second hand may leave its gun."""
    is_reloading = np.zeros(len(motion), bool)
    is_reloading[hold.frames] = (
        hold.grips.is_gun & frames_of_use(script, hold, motion, Use.RELOAD)[hold.frames]
    )
    return is_reloading


def eased(flags: Bool[np.ndarray, " frames"], motion: Motion) -> Share:
    """1 where the flags are set and 0 elsewhere, with a smooth change around each edge."""
    blurred = steady(flags.astype(float), motion, _CHANGE_SECONDS / 2.5)
    return smoothstep((blurred - _BLUR_TAIL) / (1 - 2 * _BLUR_TAIL))


def _business(motion: Motion) -> Float[np.ndarray, "frames 2"]:
    wrists = motion.positions[:, WRISTS] - motion.positions[:, [PELVIS]]
    speeds = np.linalg.norm(np.diff(wrists, axis=0, prepend=wrists[:1]), axis=-1) * motion.fps
    return wrists[..., 1] + _BUSY_SECONDS * speeds


def with_hands_exchanged(
    motion: Motion, script: Script, hold: Hold, is_pinned: Bool[np.ndarray, " frames"]
) -> Motion:
    """The motion with its arms exchanged in each block that the model gave to the wrong hand.

    The prop's hand is to drink, and the free one to wave.
    """
    side = hold.grips.prop.side
    is_free = np.zeros(len(motion))
    is_free[hold.frames] = freedom(is_pinned[:, None], _PINNED_SECONDS * motion.fps)[hold.frames, 0]
    business = _business(motion)
    is_wrong = np.zeros(len(motion), bool)
    for frames, block in script.spans:
        during = slice(frames.start, frames.stop)
        counts = is_free[during] > 0.5
        if not counts.any():
            continue
        own, other = np.quantile(business[during][counts], _BUSIEST_SHARE, axis=0)[[side, 1 - side]]
        if use_in(block, hold.grips.prop.thing) == Use.CARRY:
            is_wrong[during] = own > other + _CLEARLY_BUSIER_METRES and not _NAMES_A_SIDE.search(
                block.description
            )
        elif use_in(block, hold.grips.prop.thing) in _ONE_HANDED_USES:
            is_wrong[during] = other > own + _CLEARLY_BUSIER_METRES
    if not is_wrong.any():
        return motion
    share = eased(is_wrong & (is_free > 0.5), motion) * is_free
    arms = list(BODY_PARTS["arms"])
    rotations = motion.rotations.copy()
    rotations[:, arms] = quaternions.slerp(
        rotations[:, arms], mirrored(motion).rotations[:, arms], share[:, None, None]
    )
    return replace(motion, rotations=rotations)
