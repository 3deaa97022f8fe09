"""The whole evaluation of some models, as one table."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from motionwright import Engine
from motionwright.errors import InputError
from motionwright.sampling.conversion import to_motions
from motionwright.sampling.model import TextModel
from motionwright.sampling.sampler import integrate
from motionwright.sampling.schedule import Schedule
from motionwright.spaces.space import Clips

from ..corpus.clip import Clip, fps_of
from .leaks import leaked_prompt
from .measures import Positions
from .pin_scores import pin_scores
from .pose_scores import pose_scores, recorded_poses
from .prompt_checks.basic import BASIC
from .prompt_checks.check import Check
from .prompt_checks.held_out import HELD_OUT
from .prompt_checks.tuning import TUNING
from .prompt_checks.wanted import WANTED
from .repair_tasks import repair_scores
from .retrieval import load_retrieval
from .text_scores import Example, generated, held_out_examples, text_scores

PARTS = ("text", "prompts", "pins", "repair", "pose")
_CHECK_SEEDS = 4
_TEXT_REPEATS = 2
"""The fewest that show the variety between seeds."""
_PIN_CLIPS = 48
_REPAIR_CLIPS = 24
_POSES = 2000
"""With these three counts, each part takes a few minutes of a processor."""
_POSE_STEPS = 100
"""As in PoseRFM's evaluation."""
_REAL = "real motion"
_REPAIR = "pose prior and repair"

Scores = dict[str, float]
Column = tuple[str, Scores]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidate:
    """A model, by name or path, with changes to its schedule."""

    engine: Engine
    name: str
    steps: int | None = None
    guidance: float | None = None

    @property
    def model(self) -> TextModel:
        return self.engine.model(self.name)

    @property
    def schedule(self) -> Schedule:
        schedule = self.model.schedule
        if self.steps is not None:
            schedule = replace(schedule, steps=self.steps)
        if self.guidance is not None:
            schedule = replace(schedule, guidance=self.guidance)
        return schedule

    def raw(self, prompts: list[str], frames: int, seeds: list[int]) -> list[Positions]:
        """Clips straight from the sampler: not corrected, nor fitted where a model gives only positions."""
        decoded = self.model.space.decode(integrate(self.model, prompts, frames, seeds, self.schedule))
        if isinstance(decoded, Clips):
            return [motion.positions for motion in to_motions(decoded, self.model.fps)]
        return list(decoded.numpy())

    def share_passed(self, check: Check) -> float:
        """The share of seeds that pass, through the engine, as users get them."""
        motions = self.engine.variations(
            check.prompt,
            _CHECK_SEEDS,
            check.seconds,
            fps=self.model.fps,
            model=self.name,
            steps=self.steps,
            guidance=self.guidance,
        )
        return float(np.mean([check.passes(motion) for motion in motions]))


def prompt_scores(candidate: Candidate, limit: int | None) -> Scores:
    """A row for each set of checks. Prompts of the frozen sets are never named, so that nothing is tuned to them."""
    scores = {}
    sets = {"basic": BASIC, "tuning": TUNING, "held-out": HELD_OUT, "wanted": WANTED}
    for set_name, checks in sets.items():
        shares = []
        for check in checks[:limit]:
            share = candidate.share_passed(check)
            if share < 1 and checks in (BASIC, TUNING):
                log.info("%s passes %r with %.0f%% of seeds.", candidate.name, check.prompt, 100 * share)
            shares.append(share)
        scores[f"Prompt checks, {len(shares)} {set_name}, %"] = 100 * float(np.mean(shares))
    return scores


def _warn_of_leaks(training: Sequence[Clip]) -> None:
    captions = {text for clip in training for span in clip.spans for text in span.texts}
    if leaked := {prompt for caption in captions if (prompt := leaked_prompt(caption))}:
        log.warning(
            "The corpus has the wording of %d checks, which flatters a model trained on it.", len(leaked)
        )


def _check_rate(name: str, fps: float, corpus_fps: float) -> None:
    if fps != corpus_fps:
        raise InputError(
            f"{name} is for {fps:g} fps, and the corpus is at {corpus_fps:g}. "
            f"Use a corpus built with --fps {fps:g}, or only --parts prompts."
        )


def _text_columns(
    candidates: Sequence[Candidate], examples: Sequence[Example], retrieval_file: Path | None
) -> Iterator[Column]:
    retrieval = load_retrieval(retrieval_file, candidates[0].engine.device)
    _check_rate("The retrieval model", retrieval.fps, examples[0].motion.fps)
    real = text_scores(examples, [[example.motion.positions for example in examples]], retrieval)
    del real["FID"]
    yield _REAL, real
    for candidate in candidates:
        repeats = [generated(examples, candidate.raw, repeat) for repeat in range(_TEXT_REPEATS)]
        yield candidate.name, text_scores(examples, repeats, retrieval)


def _pin_columns(
    candidates: Sequence[Candidate], examples: Sequence[Example], count: int
) -> Iterator[Column]:
    for candidate in candidates:
        if candidate.model.space.hint_features:
            yield candidate.name, pin_scores(candidate.model, candidate.schedule, examples, count)


def _pose_columns(
    engine: Engine, held_out: Sequence[Clip], training: Sequence[Clip], count: int
) -> Iterator[Column]:
    yield _REAL, pose_scores(recorded_poses(held_out, count), held_out, training)
    yield _REPAIR, pose_scores(engine.pose_prior.sample(count, steps=_POSE_STEPS), held_out, training)


def _check_parts(parts: Collection[str], held_out: Sequence[Clip], examples: Sequence[Example]) -> None:
    if unknown := set(parts) - set(PARTS):
        raise InputError(f"There is no part {unknown.pop()!r}. The parts are: {', '.join(PARTS)}.")
    if len(examples) < 2 and set(parts) != {"prompts"}:
        raise InputError(
            "The corpus has too few captioned clips in its val split. Only the prompts can be checked."
        )
    if "repair" in parts and len(held_out) < 2:
        raise InputError(
            "The repair tasks need two or more clips in the val split. Leave them out with --parts."
        )


def evaluate(
    candidates: Sequence[Candidate],
    clips: Sequence[Clip],
    parts: Collection[str] = PARTS,
    retrieval_file: Path | None = None,
    limit: int | None = None,
) -> dict[str, Scores]:
    """The table's columns by name. Repair uses `direct` and the engine's pose prior. `limit` caps every count."""
    held_out = [clip for clip in clips if clip.split == "val"]
    training = [clip for clip in clips if clip.split == "train"]
    examples = held_out_examples(held_out, limit)
    _check_parts(parts, held_out, examples)
    if "text" in parts or "pins" in parts:
        for candidate in candidates:
            _check_rate(candidate.name, candidate.model.fps, fps_of(clips))

    engine = candidates[0].engine
    found: list[Column] = []
    if "text" in parts:
        found += _text_columns(candidates, examples, retrieval_file)
    if "prompts" in parts:
        _warn_of_leaks(training)
        found += [(candidate.name, prompt_scores(candidate, limit)) for candidate in candidates]
    if "pins" in parts:
        found += _pin_columns(candidates, examples, limit or _PIN_CLIPS)
    if "pose" in parts:
        found += _pose_columns(engine, held_out, training, limit or _POSES)
    if "repair" in parts:
        found.append((_REPAIR, repair_scores(engine, held_out, limit or _REPAIR_CLIPS, training)))

    columns: dict[str, Scores] = defaultdict(dict)
    for name, scores in found:
        columns[name] |= scores
    return {name: scores for name, scores in columns.items() if scores}


def markdown(columns: dict[str, Scores]) -> str:
    """The table, with an empty cell where a column lacks a row."""
    row_names = dict.fromkeys(name for scores in columns.values() for name in scores)
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    for name in row_names:
        cells = [f"{scores[name]:.3g}" if name in scores else "" for scores in columns.values()]
        lines.append([name, *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
