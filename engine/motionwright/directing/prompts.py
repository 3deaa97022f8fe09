"""A prompt's text as steps, read with the words and the actions that a model knows."""

from dataclasses import replace
from functools import lru_cache

from ..catalogue.english import known_words
from ..catalogue.familiarity import unknown_note
from ..catalogue.translation import in_english, translation_note
from ..networks.device import CPU
from ..networks.text_encoder import TextConfig, bundled_encoder
from ..sampling.model import TextModel
from ..words.parser import parse
from ..words.spelling import Vocabulary
from ..words.steps import Step

_PROMPTS_KEPT = 64


def _knows_only_the_corpus(model: TextModel | None) -> bool:
    """A fine-tuned model may have words and actions of its own, which are neither typos nor unknown."""
    return model is None or model.is_bundled


def vocabulary_of(model: TextModel | None) -> Vocabulary:
    """With no model, it is one that suits both of the bundled ones."""
    _network, english = bundled_encoder(CPU)
    tokenizer = model.encoder.tokenizer if model else english
    most_tokens = (model.encoder.config if model else TextConfig()).max_tokens

    def fits(text: str) -> bool:
        return len(tokenizer.encode(text).ids) <= most_tokens

    if not _knows_only_the_corpus(model):
        return Vocabulary({}, lambda word: True, fits)
    return Vocabulary(known_words(), lambda word: english.token_to_id(word) is not None, fits)


def _with_notes(step: Step, *notes: str | None) -> Step:
    return replace(step, notes=(*step.notes, *filter(None, notes)))


@lru_cache(_PROMPTS_KEPT)
def steps_of(text: str, model: TextModel | None) -> tuple[Step, ...]:
    """The text's actions, with notes on a translation and on actions that the model does not know."""
    if not _knows_only_the_corpus(model):
        return tuple(parse(text, vocabulary_of(model)))
    steps = parse(in_english(text), vocabulary_of(model))
    steps[0] = _with_notes(steps[0], translation_note(text))
    if model is None:
        return tuple(steps)

    def texts_of(step: Step) -> list[str]:
        return [step.prompt, *(layer.prompt for layer in step.layers if not layer.parts)]

    unknown = {text: unknown_note(text) for text in {text for step in steps for text in texts_of(step)}}
    return tuple(_with_notes(step, *map(unknown.get, texts_of(step))) for step in steps)
