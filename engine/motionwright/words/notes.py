"""The notes of a plan, which account for every word that the model is not given."""

from collections.abc import Iterable, Sequence

_MOST_QUOTED = 12
"""Phrases in one note. The rest are counted."""
_LONGEST_QUOTE = 120
"""Characters."""


def _quoted(phrases: Sequence[str]) -> str:
    shown = [
        f'"{phrase}"' if len(phrase) <= _LONGEST_QUOTE else f'"{phrase[:_LONGEST_QUOTE]}..."'
        for phrase in phrases[:_MOST_QUOTED]
    ]
    more = f" and {len(phrases) - len(shown)} more" if len(phrases) > len(shown) else ""
    return ", ".join(shown) + more


def listing(opening: str, phrases: Iterable[str]) -> list[str]:
    """One note that quotes the phrases, or none if there are none."""
    distinct = list(dict.fromkeys(phrases))
    return [f"{opening}: {_quoted(distinct)}."] if distinct else []
