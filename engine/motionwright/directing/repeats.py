"""Giving a block's frames exactly the count that was asked for. The model cannot count.

The time that the action gains or loses is made up in its lulls, so a jump keeps its own speed.
"""

from dataclasses import replace

import numpy as np

from ..body.motion import Motion
from ..body.resampling import sample_at
from ..body.skeleton import HORIZONTAL
from ..body.splicing import chained, crossfaded
from ..catalogue.lengths import usual_seconds
from ..sampling.model import TextModel
from .counting import peaks_in, repeats_in, size_of
from .dead_air import active_frames, joint_speeds
from .head_gestures import head_gesture_in, with_head_gesture
from .rehearsal import rehearsal_of
from .repeat_cuts import lulls_in, with_count

_SPARE_SECONDS = 0.8
"""Lets the body come from the action before, and leaves room for a take that is slower than the rehearsal."""
_END_FADE_SECONDS = 0.3
_STILL_SPEED = 0.25
"""Metres a second. Frames that are slower take most of a change of length."""
_MOST_EVEN_STRETCH = 1.1
"""The whole clip may be slowed by this much before its lulls are drawn out."""
_SHORTEST_PAUSE_SHARE = 0.15
"""Of its own length, what is left of a pause when the clip has to be shorter."""
_FITTING_SHARES = (0.55, 1.15)
"""Of the time that there is. A take's own repeats that need less or more give way to the rehearsal's."""
_AS_LARGE_SHARE = 0.4
"""Of the rehearsal's repeats. A take's own that are smaller are half-hearted."""
_SAME_POSTURE_METRES = 0.25
"""The rehearsal's repeats stand in only if the hips start this near to the same height."""


def counted_prompt(model: TextModel, prompt: str, count: int | None) -> str:
    """The prompt from which the model makes the best material for this count."""
    return rehearsal_of(model, prompt, count).prompt if count and not head_gesture_in(prompt) else prompt


def counted_seconds(model: TextModel, prompt: str, count: int) -> float:
    if head_gesture := head_gesture_in(prompt):
        return count * head_gesture.seconds + _SPARE_SECONDS
    clip = rehearsal_of(model, prompt, count).clip
    return len(clip) / clip.fps + _SPARE_SECONDS if clip else usual_seconds(prompt)


def _retimed(clip: Motion, prompt: str, frames: int) -> Motion:
    """The clip in this many frames, with its first and last as they are."""
    stillness = 1 / (1 + (joint_speeds(clip) / _STILL_SPEED) ** 4)
    gives_way = (stillness * lulls_in(peaks_in(clip, prompt)))[1:]
    durations = np.full(len(gives_way), np.clip((frames - 1) / len(gives_way), 1, _MOST_EVEN_STRETCH))
    missing = frames - 1 - durations.sum()
    durations += gives_way * max(missing / (gives_way.sum() + 1e-9), _SHORTEST_PAUSE_SHARE - 1)
    times = np.r_[0, durations.cumsum()]
    return sample_at(
        clip, np.interp(np.linspace(0, times[-1], frames), times, np.arange(len(clip))), clip.fps
    )


def _with_the_ends_of(original: Motion, clip: Motion, fades: tuple[bool, bool]) -> Motion:
    """The clip from the original's first place, and with its first and last pose and last place where asked."""
    first_shift, last_shift = (original.root[[0, -1]] - clip.root[[0, -1]]) * HORIZONTAL
    travelled = np.r_[0, joint_speeds(clip)[1:].cumsum()] + 1e-9
    joins_before, joins_after = fades
    shares = joins_after * (travelled / travelled[-1])[:, None]
    clip = replace(clip, root=clip.root + first_shift + shares * (last_shift - first_shift))
    fade = min(round(_END_FADE_SECONDS * clip.fps), (len(clip) - 1) // 2)
    opening = crossfaded(original[:fade], clip[:fade]) if joins_before else clip[:fade]
    closing = crossfaded(clip[-fade:], original[-fade:]) if joins_after else clip[-fade:]
    return chained([opening, clip[fade:-fade], closing])


def _fits(rebuilt: Motion, frames: int) -> bool:
    active = active_frames(rebuilt)
    shortest, longest = _FITTING_SHARES
    has_a_pause_to_draw_out = active.stop < len(rebuilt)
    share = (active.stop - active.start) / frames
    return share <= longest and (share >= shortest or has_a_pause_to_draw_out)


def _best_material(clip: Motion, prompt: str, count: int, model: TextModel) -> Motion | None:
    """The clip's own repeats if they are clear and large and fit the time, and otherwise the rehearsal's."""
    own = with_count(clip, prompt, count)
    rehearsed = rehearsal_of(model, prompt, count).clip
    if rehearsed is None or abs(rehearsed.root[0, 1] - clip.root[0, 1]) > _SAME_POSTURE_METRES:
        return own
    if own and _fits(own, len(clip)) and size_of(own, prompt) >= _AS_LARGE_SHARE * size_of(rehearsed, prompt):
        return own
    return rehearsed.at_origin(float(clip.headings[0]))


def needs_repeating(prompt: str, count: int | None) -> bool:
    return bool(count or head_gesture_in(prompt))


def repeated(
    clip: Motion, prompt: str, count: int | None, model: TextModel, joins: tuple[bool, bool] = (False, False)
) -> Motion:
    """The clip with this many repeats of the prompt's action, in the same frames.

    `joins` says whether its start and its end have to stay as they are, to meet other frames.
    """
    if head_gesture := head_gesture_in(prompt):
        return with_head_gesture(clip, head_gesture, count)
    if count is None:
        return clip
    has_room = len(clip) > 2 * _END_FADE_SECONDS * clip.fps
    material = _best_material(clip, prompt, count, model) if has_room else None
    if material is not None and material is not clip:
        clip = _with_the_ends_of(clip, _retimed(material, prompt, len(clip)), joins)
    made = len(repeats_in(clip, prompt))
    if made == count:
        return clip
    return clip.with_notes(
        f'"{prompt}" has {made} clear repeats and not {count}. Try another seed or more time.'
    )
