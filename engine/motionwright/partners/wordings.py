"""The ways in which people ask for each interaction, as regular expressions. Typos are mended before they apply."""

_WORD = r"(?:[\w'’]+ )"
"""Any one word, such as a name."""
_ONESELF = r"\w+sel(?:f|ves)"


def _unless_followed_by(*things: str) -> str:
    return rf"\b(?! {_WORD}{{0,3}}(?:{'|'.join(things)})s?\b)"


HANDSHAKE = (
    r"hand[ -]?shak\w*",
    rf"(?:shak\w+?|shook|clasp\w*) ?{_WORD}{{0,3}}hands?\b(?! (?:dry|out|off))",
    r"shak\w+ on it",
)
HIGH_FIVE = (
    r"(?:high|hi)[ -]?(?:fiv\w+|5\w*)",
    r"(?:slap|smack)\w* (?:hands|palms)",
    rf"(?:giv\w+|gave) {_WORD}{{1,2}}five\b",
)
HUG = (
    r"(?:hugs?|hugg\w+|embrac\w+|cuddl\w+)" + _unless_followed_by(_ONESELF, "knee", "wall", "tree", "pillow"),
    r"arms a?round (?:each other|one another|the other|him|her)\b",
    r"hold\w* (?:each other|one another)\b(?!['’])",
)
PUNCH = (
    r"(?:punch\w*|jab\w*|socks|slugs?|decks|hits?|hitting|strikes?|struck|uppercuts?|(?:left|right) (?:hook|cross))"
    + _unless_followed_by(
        "air", "bag", "ball", "wall", "door", "drum", "pose", "ground", "floor", "button", "deck"
    ),
)
_GIVING = r"(?:pass|passes|passed|passing|gives?|giving|gave|offers?|(?<!the )(?<!his )(?<!her )hands?|handed|handing)"
_NO_THING = _unless_followed_by(
    *(
        "speech",
        "talk",
        "lecture",
        "thumb",
        "salute",
        "wave",
        "nod",
        "shrug",
        "bow",
        "look",
        "sign",
        "signal",
    ),
    *(
        "hug",
        "handshake",
        "five",
        "punch",
        "head",
        "face",
        "eye",
        "mouth",
        "ear",
        "heart",
        "side",
        "sky",
        "hip",
    ),
)
HAND_OVER = (
    r"hand(?:over|[ -]?off)\b",
    rf"hand(?:s|ed|ing)?[ -]{_WORD}{{0,4}}over{_NO_THING}",
    rf"{_GIVING}{_NO_THING} (?:him |her |them |the other )?(?:an?|the|it|something)\b",
    rf"{_GIVING}{_NO_THING} {_WORD}{{1,4}}to\b",
    r"(?:exchang\w+|swap\w*) (?!words|blows|glances|places|looks)",
    rf"(?:takes?|receives?|accepts?) {_WORD}{{1,3}}from (?:him|her|the other)\b",
)
ARGUMENT = (r"argu\w+|quarrel\w*|bicker\w*", r"(?:shout|yell)\w* at\b")
CONVERSATION = (
    r"(?:talk\w*|chats?|chatt\w+|convers\w+|speak\w*|discuss\w*|gossip\w*|dialog\w*|interview\w*)"
    + _unless_followed_by(r"\w*phone", "radio", _ONESELF, "crowd", "audience", "camera"),
    r"catch(?:es|ing)? up\b",
)
