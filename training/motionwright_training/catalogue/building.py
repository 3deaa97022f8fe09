"""A corpus's captions as an `ActionIndex`."""

import statistics
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float32
from scipy.sparse import csc_array

from motionwright.catalogue.index import ActionIndex
from motionwright.catalogue.sentences import MOST_TOKENS, sentence_vector
from motionwright.catalogue.stems import stem, stems_of, words_of
from motionwright.networks.device import CPU
from motionwright.networks.text_encoder import TextConfig, TextEncoder
from motionwright.progress import Progress, silent
from motionwright.wire.catalogue import Listing

from ..corpus.clip import Clip, Span

Vectors = dict[str, Float32[np.ndarray, " width"]]
"""The sentence vector of each caption."""

_AXES = 128
"""Of the encoder's 384. They tell known from unknown as well as all do, in a third of the space."""
_TEXTS_A_BATCH = 128
_UNNAMED_ORIGIN = "humanml3d"
"""Its captions are sentences about ten-second crops, and are not ours to ship as text."""
_LOOSE_ORIGIN = "model-labelled match"
"""Its motion only passes for the action, so it is listed after the rest."""
_LOOSE_WEIGHT = 0.2
_UNCUT_ORIGINS = ("model-labelled", _UNNAMED_ORIGIN)
"""Their spans are not cut to the action. A take called "punch" may be a minute of punches."""
_FILLER_STEMS = ("a", "an", "the", "do")
"""With or without these, and with any endings, a name is the same."""
_CAPTIONS_WEIGHT = 2
"""In choosing a category, against the name's 1. "Planting" alone could be a fighter's feet."""
_MOST_COUNTED_SECONDS = 6.0
"""A long take teaches its action little more than a short one."""


@dataclass
class _Action:
    captions: dict[str, None] = field(default_factory=dict)
    """A set that keeps its order."""
    spans: list[Span] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)
    """Of the spans, in seconds."""

    @property
    def name(self) -> str:
        """The commonest first caption that may be shipped."""
        firsts = [span.texts[0] for span in self.spans if span.origin != _UNNAMED_ORIGIN]
        return statistics.mode(firsts or [self.spans[0].texts[0]])

    @property
    def texts(self) -> list[str]:
        """Its captions, the name first."""
        return list(dict.fromkeys([self.name, *self.captions]))

    @property
    def is_named(self) -> bool:
        return any(span.origin != _UNNAMED_ORIGIN for span in self.spans)

    @property
    def training(self) -> float:
        """How much of it the weights saw, in seconds. A short name has been said in more ways than a long one."""
        weights = [_LOOSE_WEIGHT if span.origin == _LOOSE_ORIGIN else 1 for span in self.spans]
        return float(np.minimum(self.lengths, _MOST_COUNTED_SECONDS) @ weights) / len(self.name.split())

    @property
    def seconds(self) -> float:
        once = [
            length
            for span, length in zip(self.spans, self.lengths, strict=True)
            if span.origin not in _UNCUT_ORIGINS and not span.steady
        ]
        return float(np.median(once)) if once else np.nan

    @property
    def ongoing(self) -> float:
        is_steady = [span.steady for span in self.spans if span.origin not in _UNCUT_ORIGINS]
        return float(np.mean(is_steady)) if is_steady else np.nan


def captions_of(clips: Iterable[Clip]) -> set[str]:
    return {text for clip in clips for span in clip.spans for text in span.texts}


def sentence_vectors(texts: Iterable[str], progress: Progress = silent) -> Vectors:
    """What `sentence_vector` gives for each text, made in batches."""
    by_length = sorted(texts, key=lambda text: (len(text), text))
    encoder = TextEncoder(TextConfig(max_tokens=MOST_TOKENS, pooling="mean"), CPU)
    vectors: Vectors = {}
    for start in range(0, len(by_length), _TEXTS_A_BATCH):
        progress(start / len(by_length))
        batch = by_length[start : start + _TEXTS_A_BATCH]
        means, _mask = encoder(batch)
        vectors.update(zip(batch, torch.nn.functional.normalize(means[:, 0]).numpy(), strict=True))
    return vectors


def _actions(clips: Sequence[Clip]) -> list[_Action]:
    """The named ones first, and of those the best learned."""
    by_name: dict[tuple[str, ...], _Action] = defaultdict(_Action)
    for clip in clips:
        for span in clip.spans:
            stems = map(stem, words_of(span.texts[0]))
            action = by_name[tuple(name for name in stems if name not in _FILLER_STEMS)]
            action.captions.update(dict.fromkeys(span.texts))
            action.spans.append(span)
            action.lengths.append((span.end - span.start) / clip.fps)
    return sorted(by_name.values(), key=lambda action: (not action.is_named, -action.training, action.name))


def _listing(actions: list[_Action], vectors: Vectors) -> Listing:
    """An action's category goes by its name and by the mean of its captions."""
    categories = tomllib.loads(Path(__file__).with_name("categories.toml").read_text("utf-8"))
    named = [action for action in actions if action.is_named]
    of_captions = np.array([np.mean([vectors[text] for text in action.captions], 0) for action in named])
    meanings = np.array([vectors[action.name] for action in named]) + _CAPTIONS_WEIGHT * of_captions
    nearness = [
        (meanings @ np.array([sentence_vector(text) for text in examples]).T).max(1)
        for examples in categories.values()
    ]
    return Listing(
        categories=list(categories),
        names=[action.name for action in named],
        category_of=np.argmax(nearness, 0).tolist(),
    )


def _stems_used(actions: list[_Action], words: Iterable[str]) -> csc_array:
    columns = {name: column for column, name in enumerate(sorted(set(map(stem, words))))}
    cells = [
        (row, columns[name])
        for row, action in enumerate(actions)
        for name in stems_of(" ".join(action.captions))
    ]
    return csc_array((np.ones(len(cells), np.float32), np.transpose(cells)), (len(actions), len(columns)))


def build_index(clips: Sequence[Clip], vectors: Vectors) -> ActionIndex:
    """The index of these clips, with no weights for familiarity yet."""
    actions = _actions(clips)
    full = np.array([vectors[text] for action in actions for text in action.texts])
    _variances, directions = np.linalg.eigh(full.T @ full)
    basis = directions[:, ::-1][:, :_AXES].T
    reduced = full @ basis.T
    word_counts = Counter(word for text in captions_of(clips) for word in set(words_of(text)))
    return ActionIndex(
        listing=_listing(actions, vectors),
        seconds=np.array([action.seconds for action in actions], np.float32),
        ongoing=np.array([action.ongoing for action in actions], np.float32),
        basis=basis,
        vectors=reduced / np.linalg.norm(reduced, axis=1, keepdims=True),
        first_caption=np.cumsum([0] + [len(action.captions) for action in actions[:-1]]),
        word_counts=dict(sorted(word_counts.items())),
        uses_stem=_stems_used(actions, word_counts),
        familiarity=np.zeros(0, np.float32),
    )
