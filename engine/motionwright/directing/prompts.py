"""Reading a prompt: where one action ends and the next begins, and how long each usually takes."""

import re

DEFAULT_SECONDS = 4.0
_LONGEST_USUAL_SECONDS = 10.0

_BREAK = re.compile(
    r"""
    (?<![,;.!\s]) [,;.!\s]* \b (?:and\s+)? (?:then|after\s+that|afterwards?) \b [,\s]*
    | ;
    | (?<=[a-z]{2}) [.!] \s+  # The end of a sentence, but not of "e.g."
    | \n
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NOW_AND_THEN = re.compile(r"\b(now and) (then)\b", re.IGNORECASE)
_ONLY_A_SUBJECT = re.compile(
    r"""
    (?: (?:an?|the) \s (?:person|man|woman|boy|girl|child|guy|lady|figure|character|human)
        | he | she | they | someone
    ) (?:\sfirst)?
    | first
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""What "the man then sits" leaves before its "then"."""

_SECONDS_BY_ACTION = (
    (r"circle|figure.?(of.)?eight|\b(danc|wander|pac(e|ing) )", 7.0),
    (r"\b(l(ie|ies|ying|ay|ays)|gets? up|getting up|crawl\w*|climb\w*)\b", 5.0),
    (r"\b(walk|sneak|march|limp|idle|pick|lift|cartwheel)", 4.0),
    (r"\b(sit|stands? up|run|jog|sprint|wave|waving|clap|crouch|squat|kneel|bow|throw|fall|die)", 3.0),
    (r"\b(jump|hop|leap|kick|punch|turn|spin|nod|point|duck|dodge|attack|swing|stop)", 2.5),
)
"""The first row that matches counts."""
_REPEATS = {"twice": 2, "two times": 2, "three times": 3, "four times": 4, "five times": 5, "repeatedly": 3}
_SECONDS_A_REPEAT = 1.0


def split_prompt(prompt: str) -> list[str]:
    """The prompt's actions: 'Walk to the door, then sit down' is two."""
    text = re.sub(" +", " ", prompt.replace("\r", "\n"))
    text = _NOW_AND_THEN.sub(r"\1_\2", text)  # The underscore hides this "then" from the split.
    parts = [part.replace("and_then", "and then").strip().strip(" \t,") for part in _BREAK.split(text)]
    actions = [part for part in parts if re.search(r"\w", part) and not _ONLY_A_SUBJECT.fullmatch(part)]
    return actions or [prompt.strip()]


def usual_seconds(prompt: str) -> float:
    text = prompt.lower()
    once = next(
        (seconds for pattern, seconds in _SECONDS_BY_ACTION if re.search(pattern, text)), DEFAULT_SECONDS
    )
    repeats = next((count for words, count in _REPEATS.items() if words in text), 1)
    return min(once + (repeats - 1) * _SECONDS_A_REPEAT, _LONGEST_USUAL_SECONDS)
