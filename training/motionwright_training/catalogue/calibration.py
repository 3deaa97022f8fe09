"""Where known actions end and unknown ones begin, found by building an index that lacks some.

Unknown prompts are captions of actions that are held out whole. Known ones are captions that are left out while
their action stays. One draw of each is fitted to, and another is measured.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from scipy.optimize import minimize

from motionwright.catalogue.familiarity import evidence, is_known
from motionwright.catalogue.index import ActionIndex
from motionwright.catalogue.matching import match
from motionwright.catalogue.stems import words_of
from motionwright.errors import InputError

from ..corpus.clip import Clip
from ..corpus.held_out import without_actions
from .building import Vectors, build_index, captions_of

_FITTED_ACTIONS = (
    "cartwheel golf swim ladder fish handstand piano soccer tennis skat yoga hammer shrug cough archer pistol "
    "somersault pray push-up paint"
)
_MEASURED_ACTIONS = (
    "basketball salsa sweep shovel guitar violin baseball bowling drum salut sneez juggl rifle zombie moonwalk "
    "yawn mop drink typing vault"
)
"""How the words for them begin."""

_MOST_PROMPTS = 800
_MOST_WORDS = 10
"""Longer captions are mostly several actions, which the parser would have split."""
_FALSE_ALARMS = 0.08
"""The share of known prompts that the weights may flag. A second look, without cast and scenery, clears some."""


@dataclass(frozen=True)
class _Quiz:
    """Prompts, and an index that has none of them."""

    index: ActionIndex
    prompts: list[str]

    def evidence(self, vectors: Vectors) -> Float[np.ndarray, "prompts features"]:
        return np.array([evidence(match(self.index, text, vectors[text])) for text in self.prompts])

    def flagged(self, weights: Float[np.ndarray, " features"]) -> float:
        index = replace(self.index, familiarity=weights)
        return float(np.mean([not is_known(text, index) for text in self.prompts]))


@dataclass(frozen=True)
class _Trial:
    unknown: _Quiz
    """Held out whole: no caption that is left names the action."""
    mentioned: _Quiz
    """The action's clips are held out, but other captions still use its word. This is harder."""
    known: _Quiz


def _some(texts: set[str]) -> list[str]:
    short = sorted(text for text in texts if len(words_of(text)) <= _MOST_WORDS)
    if not short:
        raise InputError("The corpus is too small to hold actions out of. It needs thousands of captions.")
    return random.Random(0).sample(short, min(len(short), _MOST_PROMPTS))


def _without_captions(clip: Clip, texts: set[str]) -> Clip:
    spans = [
        replace(span, texts=tuple(text for text in span.texts if text not in texts)) for span in clip.spans
    ]
    return replace(clip, spans=tuple(spans))


def _trial(clips: Sequence[Clip], actions: str, vectors: Vectors) -> _Trial:
    words = actions.split()
    names_one = re.compile(rf"\b({'|'.join(words)})", re.IGNORECASE).search
    its_spans = [span for clip in clips for span in clip.spans if names_one(span.texts[0])]
    asked = _some({text for span in its_spans for text in span.texts if names_one(text)})
    kept = without_actions(clips, words)
    not_named = [clip for clip in clips if not any(names_one(span.texts[0]) for span in clip.spans)]

    names = {span.texts[0] for clip in kept for span in clip.spans}
    reworded = _some(captions_of(kept) - names)
    without_those = [_without_captions(clip, set(reworded)) for clip in kept]
    return _Trial(
        unknown=_Quiz(build_index(kept, vectors), asked),
        mentioned=_Quiz(build_index(not_named, vectors), asked),
        known=_Quiz(build_index(without_those, vectors), reworded),
    )


def _fitted(trial: _Trial, vectors: Vectors) -> Float[np.ndarray, " features"]:
    """Logistic regression, with the last weight, which is the bias, moved to give the wanted false alarms."""
    unknown = np.concatenate([trial.unknown.evidence(vectors), trial.mentioned.evidence(vectors)])
    known = trial.known.evidence(vectors)

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, unknown @ weights).mean() + np.logaddexp(0, -known @ weights).mean()

    weights = minimize(loss, np.zeros(unknown.shape[1])).x
    weights[-1] -= np.quantile(known @ weights, _FALSE_ALARMS)
    return weights


def calibrate(
    clips: Sequence[Clip], vectors: Vectors
) -> tuple[Float[np.ndarray, " features"], dict[str, float]]:
    """The weights for familiarity, and the shares that they flag among actions that they were not fitted to."""
    weights = _fitted(_trial(clips, _FITTED_ACTIONS, vectors), vectors)
    measured = _trial(clips, _MEASURED_ACTIONS, vectors)
    return weights, {kind: quiz.flagged(weights) for kind, quiz in vars(measured).items()}
