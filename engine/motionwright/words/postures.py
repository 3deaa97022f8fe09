"""What one step leaves the body doing carries on: whoever sits down and then claps, claps sitting."""

from collections.abc import Sequence
from dataclasses import replace

from .clauses import first_clause
from .lexicon import PRONOUNS
from .spelling import Vocabulary
from .steps import Step, StepT
from .verbs import Kind

_RUNNING_JUMP = "running jump"
_JUMP_FROM_LOW_DOWN = "jump up high"
"""Asked only to jump, a body that is down mostly just stands up."""
_LOW_POSTURES = {"sit": "sitting", "kneel": "kneeling", "crouch": "crouching", "lie": "lying down"}
"""By the family of the verb that gets the body there."""
_WAITING = ("wait", "idle", "pause", "rest", "stay", "freeze")


def keeps_running(step: Step) -> bool:
    """Whether it is a jump that carries on the run before it."""
    return step.prompt == _RUNNING_JUMP and step.bearing is not None and not step.metres


def _is_a_plain_jump(step: Step, *ways: str) -> bool:
    """Whether its words say no more than "jump", or "jump" and one of these ways."""
    clause = first_clause(step.prompt)
    if clause.family != "jump" or step.prompt != clause.text or step.count or step.metres:
        return False
    has_no_manner = set(clause.words[: clause.verb_index]) <= PRONOUNS
    return has_no_manner and (not clause.after_verb or " ".join(clause.after_verb) in ways)


def _is_a_run_forward(step: Step) -> bool:
    return first_clause(step.prompt).family == "run" and step.bearing == 0


def _keeps_its_posture(step: Step) -> bool:
    """Whether it is a gesture or a wait, which can be done in any posture."""
    verb = first_clause(step.prompt).verb
    return verb is not None and (verb.lemma in _WAITING or verb.kind in (Kind.ARMS, Kind.HEAD))


def _reworded(step: StepT, prompt: str) -> StepT:
    return replace(step, prompt=prompt, reading=prompt)


def _carried_on(step: StepT, previous: Step, posture: str | None, vocabulary: Vocabulary) -> StepT:
    """The step in words that do not lose the speed or the posture that the previous one ends with."""
    if _is_a_run_forward(previous) and (step.prompt == _RUNNING_JUMP or _is_a_plain_jump(step, "forward")):
        return replace(
            _reworded(step, _RUNNING_JUMP), speed=step.speed or previous.speed, bearing=previous.bearing
        )
    if posture and _is_a_plain_jump(step):
        return _reworded(step, _JUMP_FROM_LOW_DOWN)
    if posture and _keeps_its_posture(step) and " while " not in step.prompt:
        prompt = f"{step.prompt} while {posture}"
        return _reworded(step, prompt) if vocabulary.fits(prompt) else step
    return step


def with_postures_kept(steps: Sequence[StepT], vocabulary: Vocabulary) -> list[StepT]:
    posture = None
    result: list[StepT] = []
    for step in steps:
        result.append(_carried_on(step, result[-1], posture, vocabulary) if result else step)
        if not _keeps_its_posture(step):
            posture = _LOW_POSTURES.get(first_clause(step.prompt).family or "")
    return result
