"""A step in words again, so that the parser reads the same step from them. Its length is left out."""

from .clauses import first_clause
from .directions import WHOLE_TURN, bearing_of, direction_words, is_a_circle
from .steps import Layer, Step
from .verbs import Kind

_STILL_PARTS = {
    "arms": "the arms",
    "left_arm": "the left arm",
    "right_arm": "the right arm",
    "neck_and_head": "the head",
}


def _side(degrees: float) -> str:
    return "left" if degrees > 0 else "right"


def _times(count: int | None) -> str:
    if count is None:
        return ""
    return " once" if count == 1 else f" {count} times"


def _layer_words(layer: Layer) -> str:
    if layer.parts:
        return " without moving " + " or ".join(_STILL_PARTS.get(part, part) for part in layer.parts)
    return f" while {layer.prompt}{_times(layer.count)}"


def _turn_words(step: Step, words: set[str]) -> str:
    if not step.degrees:
        return ""
    if first_clause(step.prompt).kind is not Kind.GAIT:
        return f" {abs(step.degrees):g} degrees"
    if is_a_circle(words):
        return _times(round(abs(step.degrees) / WHOLE_TURN))
    return f" while turning {abs(step.degrees):g} degrees to the {_side(step.degrees)}"


def sentence_of(step: Step) -> str:
    words = direction_words(step.prompt.lower().replace(",", "").split())
    opening, comma, details = step.prompt.partition(",")
    text = opening
    if step.footsteps and not words & {"step", "steps"}:
        text += f" {step.footsteps} steps"
    if step.bearing and not step.degrees and step.bearing != bearing_of(words, has_turned_round=False):
        text += f" at {step.bearing:g} degrees"
    if step.metres:
        text += f" {step.metres * step.stature:.4g} m"
    if step.speed:
        text += f" at {step.speed * step.stature:.4g} m/s"
    if step.pace:
        text += f" {step.pace:.3g} times as fast"
    text += _times(step.count) + _turn_words(step, words)
    return text + comma + details + "".join(map(_layer_words, step.layers))
