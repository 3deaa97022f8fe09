"""Giving a clip exactly the count that was asked for, by playing some of its repeats again or leaving them out.

The model makes about the right number. Cuts go between poses that are alike, and the time that the clip gains
or loses is made up where it moves least, so a jump keeps its own speed.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Int

from ..body.motion import Motion
from ..body.resampling import sample_at
from ..body.skeleton import HORIZONTAL
from ..body.splicing import chained, crossfaded
from .counting import repeats_in
from .dead_air import joint_speeds
from .pose_distance import pose_distances

Frames = Int[np.ndarray, " n"]

_FADE_SECONDS = 0.2
"""Over which a cut is blended."""
_MATERIAL_SECONDS = 12
"""The repeats of a longer clip are all taken from its start, so that the time grows only with its length."""
_MOST_REPEATS_A_CYCLE = 2
"""Punches come from each hand in turn, so the same pose may take two repeats to come round."""
_SPEED_COST = 0.01
"""What a cut is charged for each metre a second of the fastest joint, beside the metres by which its poses differ."""
_STILL_SPEED = 0.25
"""Metres a second. Frames that are slower take most of a change of length."""
_MOST_EVEN_STRETCH = 1.15
"""The whole clip may be slowed by this much before its pauses are drawn out."""
_SHORTEST_PAUSE_SHARE = 0.15
"""Of its own length, what is left of a pause when the clip has to be shorter."""


def _best_cut(clip: Motion, peaks: Frames, gains: list[int], fade: int) -> tuple[int, int] | None:
    """The frame to leave and the frame to go on from, so that the clip gains one of these numbers of repeats."""
    frames = np.arange(len(clip) - fade)
    before = np.searchsorted(peaks, frames)
    is_clear_of_peaks = before == np.searchsorted(peaks, frames + fade)
    is_usable = np.isin(before[:, None] - before, gains) & is_clear_of_peaks[:, None] & is_clear_of_peaks
    if not is_usable.any():
        return None
    speeds = _SPEED_COST * joint_speeds(clip)[frames]
    cost = pose_distances(clip, slice(len(frames)))[:, frames] + speeds[:, None] + speeds
    # Of equally good cuts, the nearer leaves less of a pause between the repeats.
    cost += _SPEED_COST * abs(frames[:, None] - frames) / clip.fps
    leave, enter = np.unravel_index(np.where(is_usable, cost, np.inf).argmin(), cost.shape)
    return int(leave), int(enter)


def _spliced(clip: Motion, leave: int, enter: int, times: int, fade: int) -> Motion:
    """The clip, going from `leave` to `enter` this many times over."""
    shift = (clip.root[leave] - clip.root[enter]) * HORIZONTAL
    blend = crossfaded(clip[leave : leave + fade], clip[enter : enter + fade].moved(shift=shift))
    pieces = [clip[:leave]] if leave else []
    for time in range(times):
        rest = clip[enter + fade :] if time == times - 1 else clip[enter + fade : leave]
        pieces += [blend.moved(shift=time * shift), rest.moved(shift=(time + 1) * shift)]
    return chained(pieces)


def _with_count(clip: Motion, prompt: str, count: int) -> Motion | None:
    """The clip with this many repeats, however long that makes it. None if it shows no repeat to go by."""
    fade = max(1, round(_FADE_SECONDS * clip.fps / 2))
    peaks = repeats_in(clip, prompt)
    spare = len(peaks) - count
    if spare > 0:
        cut = _best_cut(clip, peaks, [-spare], fade)
        return _spliced(clip, *cut, 1, fade) if cut else None
    if spare == 0:
        return clip
    gains = [gain for gain in range(1, _MOST_REPEATS_A_CYCLE + 1) if spare % gain == 0]
    cut = _best_cut(clip, peaks, gains, fade)
    if cut is None:
        return None
    leave, enter = cut
    gain = int(np.searchsorted(peaks, leave) - np.searchsorted(peaks, enter))
    return _spliced(clip, leave, enter, -spare // gain, fade)


def _retimed(clip: Motion, frames: int) -> Motion:
    """The clip in this many frames, with its first and last as they are."""
    stillness = 1 / (1 + (joint_speeds(clip)[1:] / _STILL_SPEED) ** 4)
    durations = np.full(len(stillness), np.clip((frames - 1) / len(stillness), 1, _MOST_EVEN_STRETCH))
    missing = frames - 1 - durations.sum()
    durations += stillness * max(missing / (stillness.sum() + 1e-9), _SHORTEST_PAUSE_SHARE - 1)
    times = np.r_[0, durations.cumsum()]
    return sample_at(
        clip, np.interp(np.linspace(0, times[-1], frames), times, np.arange(len(clip))), clip.fps
    )


def _ending_like(clip: Motion, original: Motion) -> Motion:
    """The clip with the original's last pose and place. The way is made up while the body moves anyway."""
    travelled = np.r_[0, joint_speeds(clip)[1:].cumsum()] + 1e-9
    shift = (original.root[-1] - clip.root[-1]) * HORIZONTAL
    clip = replace(clip, root=clip.root + shift * (travelled / travelled[-1])[:, None])
    fade = min(round(2 * _FADE_SECONDS * clip.fps), len(clip) - 1)
    return chained([clip[:-fade], crossfaded(clip[-fade:], original[-fade:])])


def repeated(clip: Motion, prompt: str, count: int) -> Motion:
    """The clip with this many repeats of the prompt's action, in the same frames and with the same ends."""
    made = len(repeats_in(clip, prompt))
    if made == count:
        return clip
    material = clip[: round(_MATERIAL_SECONDS * clip.fps)]
    rebuilt = _with_count(material, prompt, count) if len(material) > 2 else None
    if rebuilt is not None:
        clip = _ending_like(_retimed(rebuilt, len(clip)), clip)
        made = len(repeats_in(clip, prompt))
    if made == count:
        return clip
    return clip.with_notes(f'"{prompt}" could not be made exactly {count} times: {made} could be counted.')
