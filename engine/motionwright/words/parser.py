"""A prompt as the steps of a plan. Each stage is one pass, so the time is linear in the prompt's length.

tokens -> spelling -> numbers -> links -> clauses -> grouping -> ellipsis -> reading
"""

from dataclasses import replace

from ..errors import InputError
from .clauses import Clause, clause_of
from .ellipsis import complete
from .grouping import Action, actions_of
from .links import Link, pieces_of
from .notes import listing
from .numbers import with_numbers
from .reading import step_of
from .spelling import Vocabulary, corrected
from .steps import Step
from .tokens import text_of, tokens_of
from .verbs import Kind

_HALF_TURN = 180
_QUOTED_CHARACTERS = 40
"""How much of a prompt an error repeats."""
_MOST_STEPS = 10_000
"""More actions than this cannot fit the longest shot."""


def _with_chatter_attached(clauses: list[Clause]) -> list[Clause]:
    """The clauses, less those that are all chatter, such as "thanks!". Their words go to a neighbour's notes."""
    kept: list[Clause] = []
    unused: list[str] = []
    link = Link.NONE
    for clause in clauses:
        unused += clause.unused
        link = max(link, clause.link)
        if clause.tokens or clause.measures:
            kept.append(replace(clause, unused=unused, link=link))
            unused = []
            link = Link.NONE
    if kept:
        kept[-1].unused.extend(unused)
    return kept


def _repeats_the_pair(action: Action, earlier: Action | None) -> bool:
    """Whether the count is of both halves of "sit down and stand up three times"."""
    if earlier is None or action.main.link is not Link.AND:
        return False
    return action.main.family == "rise" or (
        action.main.kind is Kind.POSTURE and earlier.main.kind is Kind.POSTURE
    )


def _copies(steps: list[Step], count: int) -> list[Step]:
    """The steps `count` times over, in the time that was given for them all."""
    once = [replace(step, count=None, seconds=step.seconds and step.seconds / count) for step in steps]
    return once * count


def _steps_of(actions: list[Action], vocabulary: Vocabulary) -> list[Step]:
    steps: list[Step] = []
    stray_words: list[str] = []
    earlier = None
    for action in actions:
        has_turned_round = bool(steps) and abs(steps[-1].degrees or 0) == _HALF_TURN
        step, base = step_of(action, has_turned_round, vocabulary)
        if not step.prompt:  # It is only a number.
            stray_words += [text_of(clause.typed) for clause in action.clauses]
            continue
        if step.count and _repeats_the_pair(action, earlier) and not steps[-1].count:
            steps += _copies([steps.pop(), step], step.count)
        elif step.count and base.kind is Kind.GAIT:
            steps += _copies([step], step.count)
        else:
            steps.append(step)
        if len(steps) > _MOST_STEPS:
            raise InputError(f"A prompt can have at most {_MOST_STEPS} actions.")
        earlier = action
    if steps:
        steps[0] = replace(steps[0], notes=(*steps[0].notes, *listing("Not used", stray_words)))
    return steps


def parse(prompt: str, vocabulary: Vocabulary) -> list[Step]:
    """The prompt's actions, in order. An empty prompt is one empty step."""
    if not prompt.strip():
        return [Step.literal("")]
    tokens = with_numbers(corrected(tokens_of(prompt), vocabulary))
    clauses = _with_chatter_attached([clause_of(piece) for piece in pieces_of(tokens)])
    actions = actions_of(clauses)
    complete(actions)
    steps = _steps_of(actions, vocabulary)
    if not steps:
        raise InputError(f"There is no action in {prompt[:_QUOTED_CHARACTERS]!r}. Say it in words.")
    return steps
