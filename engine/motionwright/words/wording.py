"""The text that the model reads: in words that it knows well, and no longer than it can take."""

from collections.abc import Sequence
from dataclasses import replace

from .clauses import Clause
from .lexicon import is_small_word
from .links import Link
from .spelling import Vocabulary
from .tokens import Token, text_of, tokens_saying
from .verbs import Form, Kind

_FAMILIAR = 30
"""An adverb that is in fewer captions than this has little effect, or a wrong one."""
_ADVERB_ENDINGS = (("ily", "y"), ("ically", "ic"), ("ly", ""), ("ly", "le"))
"""Each with the ending of the adjective that it comes from."""
_MOST_WORDS = 64
"""No model reads more, so a longer clause is cut to this before it is measured."""


def _better_known_adjective(word: str, vocabulary: Vocabulary) -> str | None:
    count = vocabulary.counts.get(word, 0)
    if count >= _FAMILIAR:
        return None
    adjectives = [word.removesuffix(ending) + own for ending, own in _ADVERB_ENDINGS if word.endswith(ending)]
    return next((adjective for adjective in adjectives if vocabulary.counts.get(adjective, 0) > count), None)


def with_known_manner(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """ "Walk tiredly" as "tired walk": the captions name styles by adjectives, and hardly know their adverbs."""
    if clause.verb is None or clause.verb.kind is not Kind.GAIT or clause.verb.form is Form.THIRD_PERSON:
        return clause
    for index in (clause.verb_index + 1, clause.verb_index - 1, len(clause.tokens) - 1):
        word = clause.words[index] if 0 <= index < len(clause.tokens) else ""
        if adjective := _better_known_adjective(word, vocabulary):
            tokens = clause.tokens[:index] + clause.tokens[index + 1 :]
            verb_index = clause.verb_index - (index < clause.verb_index)
            tokens[verb_index:verb_index] = tokens_saying(adjective)
            return replace(clause, tokens=tokens, verb_index=verb_index + 1)
    return clause


def _without_loose_ends(tokens: Sequence[Token]) -> list[Token]:
    kept = list(tokens)
    while len(kept) > 1 and is_small_word(kept[-1].word):
        kept.pop()
    return kept


def _cut_to_fit(tokens: Sequence[Token], vocabulary: Vocabulary) -> list[Token]:
    if len(tokens) <= _MOST_WORDS and vocabulary.fits(text_of(tokens)):
        return list(tokens)
    kept = list(tokens[:_MOST_WORDS])
    while len(kept) > 1 and not vocabulary.fits(text_of(kept)):
        kept.pop()
    return _without_loose_ends(kept)


def _joined(text: str, clause: Clause) -> str:
    comma = "," if clause.link >= Link.COMMA else ""
    joining = [] if clause.link >= Link.SENTENCE else clause.joining
    return f"{text}{comma} {text_of([*joining, *clause.tokens])}"


def prompt_of(main: Clause, others: Sequence[Clause], vocabulary: Vocabulary) -> tuple[str, list[str]]:
    """The main clause with as many of the others as the model can read, and the words that there is no room for."""
    kept = _cut_to_fit(main.tokens, vocabulary)
    text = text_of(kept)
    no_room = [text_of(main.tokens[len(kept) :])] if len(kept) < len(main.tokens) else []
    for clause in others:
        if not clause.tokens:
            continue
        longer = _joined(text, clause) if text else clause.text
        if vocabulary.fits(longer):
            text = longer
        else:
            no_room.append(clause.text)
    return text, no_room
