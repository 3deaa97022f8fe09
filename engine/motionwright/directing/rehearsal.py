"""A counted action, tried out before the shot: how to ask for it, and how long it takes.

A count in the prompt helps where the captions have one, as for jumps. Elsewhere it can lose the action itself:
"backflip four times" is four jumps. So both are tried. The trials are the same whatever the shot's seed.
"""

from functools import lru_cache
from typing import NamedTuple

from ..body.motion import Motion
from ..sampling.model import TextModel
from ..sampling.sampler import sample
from ..words.numbers import in_words
from .counting import size_of
from .dead_air import active_frames
from .prompts import vocabulary_of
from .repeat_cuts import with_count

_MOST_IN_WORDS = 5
"""The captions count no further."""
_TRIAL_SECONDS = 5
_TRIAL_SEEDS = (0, 1, 2)
_AS_LARGE_SHARE = 0.6
"""Of the largest repeat of all the trials. A smaller one may be of some other action."""
_REHEARSALS_KEPT = 16


class Rehearsal(NamedTuple):
    prompt: str
    """The one from which the model made the best repeats."""
    clip: Motion | None
    """The action with its count and no dead air, if any trial had a clear repeat."""


def _wordings(model: TextModel, prompt: str, count: int) -> list[str]:
    times = "twice" if count == 2 else f"{in_words(min(count, _MOST_IN_WORDS))} times"
    counted = f"{prompt} {times}"
    return [prompt, counted] if count > 1 and vocabulary_of(model).fits(counted) else [prompt]


@lru_cache(_REHEARSALS_KEPT)
def rehearsal_of(model: TextModel, prompt: str, count: int) -> Rehearsal:
    """Of the trials whose repeats are large enough, one of the brisker."""
    wordings = _wordings(model, prompt, count)
    prompts = [wording for wording in wordings for _ in _TRIAL_SEEDS]
    trials = sample(model, prompts, model.frames(_TRIAL_SECONDS), _TRIAL_SEEDS * len(wordings))
    counted = []
    for wording, trial in zip(prompts, trials, strict=True):
        if clip := with_count(trial.at_origin(), prompt, count):
            counted.append((size_of(clip, prompt), wording, clip[active_frames(clip)].centred()))
    if not counted:
        return Rehearsal(prompt, None)
    least = _AS_LARGE_SHARE * max(size for size, _, _ in counted)
    large = [Rehearsal(wording, clip) for size, wording, clip in counted if size >= least]
    large.sort(key=lambda rehearsal: len(rehearsal.clip or ()))
    return large[len(large) // 4]
