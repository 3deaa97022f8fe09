"""The verbs that captions use, in the three forms that people type them in."""

import re

ORDER, THIRD_PERSON, GERUND = range(3)
"""The places of "walk", "walks" and "walking" among a verb's forms."""

_DOUBLING = """
beg chop clap cut dig drag drop fan flag flap flip get grab grip hit hop hug jab jog lob mop nod pat pop put rub run
scan scrub set shrug sidestep sip sit skip slam slap slip sob spin squat stab step stop strum swim tap tip trip trot
"""
"""These double their last letter before -ing."""
_REGULAR = """
act agree aim amble answer applaud arch attack back backpedal balance bear beckon begin bend block blow bounce bow
breathe bring brush carry cast catch celebrate charge check cheer chuck circle clasp climb clutch collapse collect
come cough cover cower crawl creep cross crouch cry curve dance dash defend die disagree dive do dodge dribble drift
drink drive duck eat embrace evade extend face faint fall fire flee flex flinch fling fold gesture give glance go
greet guard hail halt hang have hide hobble hold hurl hurry idle imitate interact join jump kick kneel knock land
lay lean leap lie lift limp listen look loot lower lunge lurch make march move offer open pace pant parry pass pick
pitch pivot place play point ponder pray press pretend protect prowl pull pump punch push race raise reach react
read receive recoil reel rejoice remain rest retreat return ring rise roll rotate rush salute saunter say scratch
search shake shield shoot shove show shuffle signal sink skulk slash sleep slide slow smash sneak spread spring
sprint stagger stamp stand start stay stomp strafe stretch stride strike stroke stroll stumble surrender sway sweep
swing take talk think throw thrust tilt tiptoe topple toss touch turn twirl twist use veer wait wake walk wander
wash wave weep wipe yawn
bandage bite chain convulse curl descend double fight gallop haul headbutt kiss mount paddle pour propose
reload ride rock serve shimmy shiver shush slump smoke sneeze struggle tackle text vault vomit wade whisper write
"""
_IRREGULAR = {"have": ("have", "has", "having"), "be": ("be", "is", "being")}

_CLAUSE = re.compile(
    r"(^|\b(?:and|then|next|slowly|quickly|that) |, )(?!(?:and|then|next|slowly|quickly) )([a-z]+)\b(?! and forth)"
)
"""What opens a clause, and the word after it, which may be its verb."""


def _third_person(verb: str) -> str:
    if re.search(r"(ch|sh|ss|x|o)$", verb):
        return verb + "es"
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + "s"


def _gerund(verb: str) -> str:
    if verb in _DOUBLING.split():
        return verb + verb[-1] + "ing"
    if verb.endswith("ie"):
        return verb[:-2] + "ying"
    if re.search(r"[^e]e$", verb):
        return verb[:-1] + "ing"
    return verb + "ing"


VERBS = f"{_DOUBLING} {_REGULAR} be".split()
"""Each as an order."""
_ALL_FORMS = [_IRREGULAR.get(verb) or (verb, _third_person(verb), _gerund(verb)) for verb in VERBS]
VERB_FORMS = {form: forms for forms in _ALL_FORMS for form in forms}
"""All three forms of a verb, by any of them."""


def conjugated(text: str, form: int) -> str:
    """The text with the verb that opens each clause in that form."""

    def change(clause: re.Match[str]) -> str:
        opening, word = clause.groups()
        is_a_direction = word == "back" and opening  # as in "forward and back"
        if word not in VERB_FORMS or is_a_direction:
            return clause[0]
        return opening + VERB_FORMS[word][form]

    return _CLAUSE.sub(change, text)
