"""What one step leaves the body doing carries on: whoever sits down and then claps, claps sitting."""

from collections.abc import Sequence
from dataclasses import replace

from .clauses import first_clause
from .spelling import Vocabulary
from .steps import Step, StepT
from .verbs import Kind

RUNNING_JUMP = "running jump"

_LOW_POSTURES = {"sit": "sitting", "kneel": "kneeling", "crouch": "crouching", "lie": "lying down"}
"""By the family of the verb that gets the body there."""
_WAITING = ("wait", "idle", "pause", "rest", "stay", "freeze")


def keeps_running(step: Step) -> bool:
    """Whether it is a jump that carries on the run before it."""
    return step.prompt == RUNNING_JUMP and step.bearing is not None and not step.metres


def _is_a_running_jump(step: Step, previous: Step) -> bool:
    """Whether it is a plain "jump" after a run, before which the model would come to a stop."""
    clause = first_clause(step.prompt)
    is_only_the_verb = (
        clause.after_verb[:1] in ([], ["forward"], ["over"], ["across"]) and not clause.verb_index
    )
    is_plain = clause.family == "jump" and step.prompt == clause.text and is_only_the_verb
    is_after_a_run = first_clause(previous.prompt).family == "run" and previous.bearing == 0
    return (is_plain or step.prompt == RUNNING_JUMP) and not (step.count or step.metres) and is_after_a_run


def with_postures_kept(steps: Sequence[StepT], vocabulary: Vocabulary) -> list[StepT]:
    """The steps, where each gesture or wait names the low posture that the step before it left the body in."""
    posture = None
    result: list[StepT] = []
    for step in steps:
        clause = first_clause(step.prompt)
        waits = clause.verb is not None and clause.verb.lemma in _WAITING
        if not (waits or clause.kind in (Kind.ARMS, Kind.HEAD)):
            posture = _LOW_POSTURES.get(clause.family or "")
        elif posture and " while " not in step.prompt:
            prompt = f"{step.prompt} while {posture}"
            step = replace(step, prompt=prompt, reading=prompt) if vocabulary.fits(prompt) else step
        if result and _is_a_running_jump(step, result[-1]):
            run = result[-1]
            speed = step.speed or run.speed
            step = replace(step, prompt=RUNNING_JUMP, reading=RUNNING_JUMP, speed=speed, bearing=run.bearing)
        result.append(step)
    return result
