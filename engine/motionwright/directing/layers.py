"""Laying gestures and held poses over a take's upper body. Frames are the model's.

Asked for two things at once, the model often does only one. So each is made by itself.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.layering import CHEST, with_upper_body
from ..body.motion import Motion
from ..body.skeleton import BODY_PARTS, SHOULDERS, SIDES, UP, WRISTS
from ..pins.goals import Goals
from ..progress import silent
from ..words.clauses import first_clause
from ..words.steps import Held, Layer
from ..words.verbs import Kind
from .blocks import Block
from .facing import aim_of
from .loops import sample_loops
from .repeats import counted_prompt, repeated
from .root_plan import plan_root
from .stitching import sample_takes
from .window_sampler import WindowSampler
from .windows import cut_into_windows

_FADE_SECONDS = 0.45
_POSE_TRIAL_SECONDS = 2
_BUSY_ARM_METRES = 0.36
"""A hand that is less far than this below its shoulder is doing something. One that hangs is half a metre below."""
_BUSY_SHARE = 0.15
"""Of the time."""
_UPRIGHT = 0.7
"""The cosine of the chest's lean beyond which it belongs to the legs' action, as in a deep crouch."""


def _carrying(held: Held) -> Layer:
    """Asked to hold a sword, the model brandishes it. A mug is held as anything is carried, with the elbow bent."""
    if held.hand == "both":
        return Layer(f"hold a {held.thing} in both hands", ("arms",))
    return Layer(f"hold a mug in the {held.hand} hand", (f"{held.hand}_arm",))


def layers_of(block: Block) -> list[Layer]:
    """The block's own layers, and last the poses of the arms that carry something."""
    return [*block.layers, *(_carrying(held) for held in block.held if held.carried)]


def _held_poses(layer: Layer, frames: int, sampler: WindowSampler, seeds: Sequence[int]) -> list[Motion]:
    trial_frames = sampler.model.frames(_POSE_TRIAL_SECONDS)
    trials = sampler.sample(layer.prompt, trial_frames, seeds, [Goals.none()] * len(seeds))
    return [trial[np.full(frames, 3 * trial_frames // 4)] for trial in trials]


def _gestures(
    layer: Layer, frames: int, loop: bool, sampler: WindowSampler, seeds: Sequence[int]
) -> list[Motion]:
    model = sampler.model
    blocks = [Block.literal(counted_prompt(model, layer.prompt, layer.count), frames / model.fps)]
    if loop:
        clips = sample_loops(blocks, frames, Goals.none(), 0.0, None, sampler, seeds, silent)
    else:
        windows = cut_into_windows(blocks, frames, seeds, model)
        clips = sample_takes(plan_root(windows, Goals.none(), 0.0, model), sampler)
    return [repeated(clip, layer.prompt, layer.count, model, joins=(loop, loop)) for clip in clips]


def _parts_that_move(gesture: Motion, is_of_the_head: bool) -> list[str]:
    """An arm that only hangs is left to swing with the gait."""
    if is_of_the_head:
        return ["spine", "neck_and_head"]
    drops = gesture.positions[:, SHOULDERS, 1] - gesture.positions[:, WRISTS, 1]
    is_busy = (drops < _BUSY_ARM_METRES).mean(0) > _BUSY_SHARE
    arms = [f"{side}_arm" for side, busy in zip(SIDES, is_busy, strict=True) if busy]
    return ["spine", "neck_and_head", *(arms or ["arms"])]


def _with_gesture(clip: Motion, gesture: Motion, prompt: str) -> tuple[Motion, Bool[np.ndarray, " joints"]]:
    """The clip under the gesture's whole upper body, and the joints of it that the gesture needs."""
    clause = first_clause(prompt)
    is_of_the_head = clause.kind is Kind.HEAD
    joints = clip.skeleton.mask(_parts_that_move(gesture, is_of_the_head))
    uprightness = quaternions.rotate(clip.world_rotations[:, CHEST], UP)[:, 1].mean()
    if uprightness < _UPRIGHT and clause.family not in ("aim", "shoot"):
        joints[list(BODY_PARTS["spine"])] = False
    ahead = None if is_of_the_head else aim_of(gesture)
    return with_upper_body(clip, gesture, float(gesture.headings[0]) if ahead is None else ahead), joints


def _shares(frames: int, fades_in: bool, fades_out: bool, fps: float) -> Float[np.ndarray, " frames"]:
    rising = smoothstep(np.arange(1, frames + 1) / min(_FADE_SECONDS * fps, frames / 2))
    return (rising if fades_in else 1) * (rising[::-1] if fades_out else np.ones(frames))


def with_layer(
    takes: list[Motion], layer: Layer, frames: slice, sampler: WindowSampler, seeds: Sequence[int]
) -> list[Motion]:
    """The takes with the layer over these frames. It fades in and out, except at the ends of a take."""
    length, count = len(takes[0]), frames.stop - frames.start
    is_loop = takes[0].stride is not None
    is_whole = count == length
    if layer.parts:
        uppers = _held_poses(layer, count, sampler, seeds)
    else:
        uppers = _gestures(layer, count, is_loop and is_whole, sampler, seeds)
    fades_in = frames.start > 0 or (is_loop and not is_whole)
    fades_out = frames.stop < length or (is_loop and not is_whole)
    shares = _shares(count, fades_in, fades_out, sampler.model.fps)

    layered = []
    for take, upper in zip(takes, uppers, strict=True):
        if layer.parts:
            laid, joints = upper, take.skeleton.mask(layer.parts)
        else:
            laid, joints = _with_gesture(take[frames], upper, layer.prompt)
        rotations = take.rotations.copy()
        weights = shares[:, None, None] * joints[:, None]
        rotations[frames] = quaternions.slerp(rotations[frames], laid.rotations, weights)
        layered.append(replace(take, rotations=rotations).with_notes(*upper.notes))
    return layered
