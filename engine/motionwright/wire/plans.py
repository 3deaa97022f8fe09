"""The messages of plans: what a prompt was understood to ask for, and the user's corrections of that."""

from typing import TypedDict

from .job import Job


class Layer(TypedDict):
    prompt: str
    parts: list[str]
    count: int | None


class Step(TypedDict):
    """The fields of the engine's `Step`. Distances and speeds are in the scene's metres."""

    prompt: str
    reading: str | None
    seconds: float | None
    metres: float | None
    speed: float | None
    pace: float | None
    footsteps: int | None
    bearing: float | None
    degrees: float | None
    count: int | None
    layers: list[Layer]
    notes: list[str]


class PlannedStep(TypedDict):
    step: Step
    sentence: str
    """Words from which the same step is read again, less its length."""
    seconds: float
    """About how long it takes."""


class PlanRequest(TypedDict):
    prompt: str | list[Step]
    seconds: float | None
    model: str


class PlanReply(TypedDict):
    steps: list[PlannedStep]


READ = Job("plans.read", PlanRequest, PlanReply)
