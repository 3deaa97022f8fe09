"""Whether a caption says what a prompt check says, so that training on it would make the check a test of recall."""

import re
from functools import cache

from ..captions.verbs import ORDER, THIRD_PERSON, VERB_FORMS
from ..captions.wording import mirrored, with_first_synonyms
from .prompt_checks.held_out import HELD_OUT
from .prompt_checks.tuning import TUNING
from .prompt_checks.wanted import WANTED

_ARTICLES = ("a", "an", "the")
_IGNORED = frozenset((*_ARTICLES, "his", "her", "their", "your", "my", "be", "and", "then"))
"""Words that rewording adds, drops or swaps."""


def _as_order(word: str) -> str:
    return VERB_FORMS[word][ORDER] if word in VERB_FORMS else word


def _essential_words(text: str) -> str:
    """The words that no rewording changes, with a space on each side of each."""
    orders = " ".join(_as_order(word) for word in re.findall(r"[a-z0-9]+", text.lower()))
    words = with_first_synonyms(orders).replace("-", " ").split()
    kept = [word.removesuffix("s") for word in words if word not in _IGNORED]
    return f" {' '.join(kept)} "


def _without_subject(prompt: str) -> str:
    """A sentence about someone from its verb on, since rewording puts any subject before a caption."""
    words = prompt.split()
    if words[0] in _ARTICLES:
        for number, word in enumerate(words):
            if word in VERB_FORMS and word == VERB_FORMS[word][THIRD_PERSON]:
                return " ".join(words[number:])
    return prompt


def wordings_of(prompt: str) -> set[str]:
    """What a caption must not hold: the essential words of the prompt, and those of its mirror image."""
    action = _without_subject(prompt)
    return {_essential_words(action), _essential_words(mirrored(action))}


@cache
def _prompts_by_wording() -> dict[str, str]:
    checks = (*TUNING, *HELD_OUT, *WANTED)
    return {wording: check.prompt for check in checks for wording in wordings_of(check.prompt)}


def leaked_prompt(caption: str) -> str | None:
    """The tuning, held-out or wanted prompt that the caption holds, in any tense, with any subject, mirrored or not."""
    words = _essential_words(caption)
    return next((prompt for wording, prompt in _prompts_by_wording().items() if wording in words), None)
