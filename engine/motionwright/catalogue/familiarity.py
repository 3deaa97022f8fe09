"""Whether the weights learned anything like a prompt."""

import re
import textwrap

import numpy as np
from jaxtyping import Float

from .index import ActionIndex, bundled_index
from .matching import Matches, bundled_matches, match
from .search import nearest
from .sentences import sentence_vector
from .stems import stems_of

_SUGGESTIONS = 3
_QUOTED_CHARACTERS = 60

_SUBJECT = re.compile(r"^(?:(?i:an?|the|my|our)(?: [\w-]+){1,3}?|s?he|[A-Z]\w+) (?=[a-z]+[^s\W]s\b|is )")
"""A name, a pronoun, or an article and a few words, ahead of a verb in the third person."""
_PLACE = re.compile(
    r" (?:to|towards?|past|behind|near|from|across|around|at|into|through|over|under|along|beside) "
    r"(?:the|an?|his|her|their)(?: [\w-]+){1,3}$"
)


def evidence(matches: Matches) -> Float[np.ndarray, " features"]:
    """What tells a known action from an unknown one. A longer text matches less well, known or not."""
    return np.array(
        [matches.nearest_caption.max(), matches.overall.max(), matches.unseen, np.log1p(matches.stems), 1]
    )


def _without_cast_and_scenery(text: str) -> str:
    """What is done, without who does it and where: "walks", of "Gandalf walks to the tower"."""
    return _PLACE.sub("", _SUBJECT.sub("", text.strip(" .!")))


def _is_in_a_name(wording: str, matches: Matches, index: ActionIndex) -> bool:
    """Whether one action's name has all the words. A lone word such as "wait" says too little to match well."""
    names = index.listing["names"]
    stems = stems_of(wording)
    candidates = np.flatnonzero(np.isclose(matches.coverage[: len(names)], 1))
    return any(stems <= stems_of(names[action]) for action in candidates)


def is_known(text: str, index: ActionIndex | None = None) -> bool:
    """Whether the index, by default the bundled one, has an action like this one."""
    known = index or bundled_index()

    def is_familiar(wording: str) -> bool:
        matches = match(index, wording, sentence_vector(wording)) if index else bundled_matches(wording)
        return evidence(matches) @ known.familiarity >= 0 or _is_in_a_name(wording, matches, known)

    return not text.strip() or is_familiar(text) or is_familiar(_without_cast_and_scenery(text))


def unknown_note(text: str) -> str | None:
    """What to tell a user who asks for this one action, unless it is known."""
    if is_known(text):
        return None
    quoted = textwrap.shorten(text, _QUOTED_CHARACTERS, placeholder="...")
    suggestions = ", ".join(f'"{name}"' for name in nearest(text, _SUGGESTIONS))
    return f'"{quoted}" is not a known action, so the clip may show another. The nearest are {suggestions}.'
