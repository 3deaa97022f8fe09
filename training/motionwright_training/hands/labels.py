"""Captions and stretches of motion, each labelled with the shapes of the two hands."""

import json
import random
import re
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float32

from motionwright.body.skeleton import SIDES
from motionwright.errors import InputError
from motionwright.hands.arm_features import arm_features, looked_at
from motionwright.hands.hand_shape import RELAXED, SHAPES

from ..corpus.clip import Clip
from ..text_files import read_text

LABELS = "hand_shapes.jsonl"
"""In a corpus's folder. Each line has a `clip`, a span's `start` and `end`, and a shape for `left` and `right`."""

_LOOSE_ORIGINS = ("model-labelled match", "rule")
"""These captions tell of another action that the span could pass for, or only of its travel."""

_HELD_OUT_EVERY = 8
"""One take in this many is kept for scoring."""

_ABOUT_A_THING = (
    "hold a {}",
    "pick up a {}",
    "put down the {}",
    "carry a {}",
    "walk holding a {}",
    "stroll along with a {}",
    "a person grabs a {} from the table",
)

_TAKES_AND_LETS_GO = (r"open\w* (a|the) (door|drawer|fridge|gate|chest)", "handshake", r"shak\w+ hands")
_TAKES = (
    *_TAKES_AND_LETS_GO,
    r"pick\w* (\w+ ){0,3}up(?! the pace| speed)",
    "grab|snatch|seiz|grasp|pluck|scoop|fetch|unsheath|unholster",
    r"catch(?!\w* (\w+ )?(breath|balance))",
    r"tak(e|es|ing) .*\b(from|off|out)\b",
    r"draw\w* (a|the|his|her) (sword|gun|pistol|knife)",
    r"lift\w* a (\w+ )?(box|crate)",
)
_LETS_GO = (
    *_TAKES_AND_LETS_GO,
    r"(put|set|lay)(s|ting|ing)? (\w+ ){0,3}(down|away|back)",
    r"(drop|plac)\w* (a|an|the|it|something)\b",
    r"(throw|toss|hurl|lob|fling|chuck)\w*\b(?! (\w+ ){0,2}(punch|jab|hook|kick|tantrum|head|arms?|hands?)\b)",
    r"pitch|let(s|ting)? go|hand\w* over|sheath|holster",
)
"""Patterns that start a word. The model learns from them, and carries them over to other verbs."""


@dataclass(frozen=True)
class Labelled:
    """A span, or a caption that has no motion."""

    texts: tuple[str, ...]
    """The first names the action."""
    shapes: tuple[int, int]
    """Left and right."""
    take: str = ""
    arms: Float32[np.ndarray, "looks 2 features"] | None = None


def events_in(text: str) -> list[bool]:
    """Whether its verbs say that a hand takes hold of something, and that it lets something go."""
    return [bool(re.search(rf"\b({'|'.join(patterns)})", text.lower())) for patterns in (_TAKES, _LETS_GO)]


def read_table(file_name: str) -> dict[str, list]:
    """One of the TOML files of this package."""
    return tomllib.loads(read_text(Path(__file__).with_name(file_name)))


def _entries(file_name: str) -> Iterator[tuple[str, tuple[int, int]]]:
    for pair, entries in read_table(file_name).items():
        first, second = map(SHAPES.index, pair.split())
        yield from ((entry, (first, second)) for entry in entries)


def written_captions() -> list[Labelled]:
    """Each as it was written, and amid words that make no difference."""
    contexts = read_table("contexts.toml")
    pick = random.Random(0).choice

    def in_contexts(text: str, shapes: tuple[int, int]) -> tuple[str, ...]:
        before = [f"{pick(contexts['before'])} {text}"]
        after = [f"{text} {pick(contexts['after'])}"]
        both = [f"{pick(contexts['before'])} {text} {pick(contexts['after'])}"]
        with_a_hand = [f"{text} with the {pick(SIDES)} hand"] if shapes.count(RELAXED) == 1 else []
        return (text, *before, *after, *both, *with_a_hand)

    labelled = [Labelled(in_contexts(text, shapes), shapes) for text, shapes in _entries("captions.toml")]
    for thing, shapes in _entries("things.toml"):
        labelled.append(Labelled(tuple(wording.format(thing) for wording in _ABOUT_A_THING), shapes))
    return labelled


def _spans_of(clip: Clip, labels: list[dict]) -> list[Labelled]:
    features = arm_features(clip.motion())
    take = "/".join(clip.name.split("/")[-2:])
    labelled = []
    for label in labels:
        frames = slice(label["start"], label["end"])
        spans = [span for span in clip.spans if slice(span.start, span.end) == frames]
        spans.sort(key=lambda span: span.origin == "humanml3d")
        texts = [text for span in spans if span.origin not in _LOOSE_ORIGINS for text in span.texts]
        shapes = (SHAPES.index(label["left"]), SHAPES.index(label["right"]))
        if texts:
            labelled.append(Labelled(tuple(texts), shapes, take, features[looked_at(frames)]))
    return labelled


def labelled_spans(corpus: Path, clips: Sequence[Clip]) -> list[Labelled]:
    by_clip: dict[str, list[dict]] = {}
    try:
        for label in map(json.loads, read_text(corpus / LABELS).splitlines()):
            by_clip.setdefault(label["clip"], []).append(label)
        return [
            span for clip in clips if clip.name in by_clip for span in _spans_of(clip, by_clip[clip.name])
        ]
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The hand shapes in {corpus / LABELS} cannot be read: {error!r}") from error


def split_by_take(
    spans: Sequence[Labelled], written: Sequence[Labelled]
) -> tuple[list[Labelled], list[Labelled]]:
    """What to train on, and the spans of whole takes to score on. No scored caption is among the others."""
    is_held_out = [zlib.crc32(span.take.encode()) % _HELD_OUT_EVERY == 0 for span in spans]
    training = [*(span for span, held in zip(spans, is_held_out, strict=True) if not held), *written]
    seen = {text.lower() for span in training for text in span.texts}
    scored = []
    for span in (span for span, held in zip(spans, is_held_out, strict=True) if held):
        if unseen := tuple(text for text in span.texts if text.lower() not in seen):
            scored.append(Labelled(unseen, span.shapes, span.take, span.arms))
    return training, scored
