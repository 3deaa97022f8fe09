"""The whole evaluation of some models, as one table."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from motionwright import Engine
from motionwright.body.skeleton import FPS
from motionwright.errors import InputError
from motionwright.sampling.conversion import to_motions
from motionwright.sampling.sampler import integrate
from motionwright.sampling.schedule import Schedule
from motionwright.spaces.standardised import StandardisedSpace

from ..corpus.clip import Clip
from .measures import Positions
from .pin_scores import pin_scores
from .pose_scores import pose_scores, recorded_poses
from .prompt_checks import BASIC, HELD_OUT, SEEDS, TUNING, Check
from .repair_tasks import repair_scores
from .retrieval import Retrieval, load_retrieval
from .text_scores import Example, generated, held_out_examples, text_scores

PARTS = ("text", "prompts", "pins", "repair", "pose")
_TEXT_SEEDS, _PIN_CLIPS, _REPAIR_CLIPS, _POSES, _POSE_STEPS = 2, 48, 24, 2000, 100
_REAL, _REPAIR = "real motion", "pose prior and repair"

Scores = dict[str, float]
Column = tuple[str, Scores]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidate:
    """A model with changes to its schedule."""

    engine: Engine
    model: str
    sampling: dict[str, Any]

    @property
    def schedule(self) -> Schedule:
        return replace(self.engine.model(self.model).schedule, **self.sampling)

    def raw(self, prompts: list[str], frames: int, seeds: list[int]) -> list[Positions]:
        """Straight from the sampler, with no clean-up, and before the fit where a model gives only positions."""
        model = self.engine.model(self.model)
        x = integrate(model, prompts, frames, seeds, self.schedule)
        if isinstance(model.space, StandardisedSpace):
            return list(model.space.decode_positions(x).numpy())
        return [motion.positions for motion in to_motions(model.space.decode(x))]

    def pins(self, examples: Sequence[Example], count: int) -> Scores:
        return pin_scores(self.engine.model(self.model), self.schedule, examples, count)

    def passes(self, check: Check, named: bool) -> float:
        """Through the engine, as users get it."""
        motions = self.engine.variations(
            check.prompt, len(SEEDS), check.seconds, model=self.model, fps=FPS, **self.sampling
        )
        share = float(np.mean([check.passes(motion.positions) for motion in motions]))
        if named and share < 1:
            log.info("%s passes %r with %.0f%% of seeds.", self.model, check.prompt, 100 * share)
        return share


def prompt_scores(candidate: Candidate, limit: int | None) -> Scores:
    """Held-out prompts that fail are not named, so that nothing is tuned to them."""
    sets = {"basic": BASIC, "tuning": TUNING, "held-out": HELD_OUT}
    scores = {}
    for name, checks in sets.items():
        shares = [candidate.passes(check, named=checks is not HELD_OUT) for check in checks[:limit]]
        scores[f"Prompt checks, {len(shares)} {name}, %"] = 100 * float(np.mean(shares))
    return scores


def _text_columns(
    candidates: Sequence[Candidate], examples: Sequence[Example], retrieval: Retrieval
) -> Iterator[Column]:
    real = text_scores(examples, [[example.motion.positions for example in examples]], retrieval)
    del real["FID"]
    yield _REAL, real
    for candidate in candidates:
        takes = [generated(examples, candidate.raw, seed) for seed in range(_TEXT_SEEDS)]
        yield candidate.model, text_scores(examples, takes, retrieval)


def _pose_columns(
    engine: Engine, held_out: Sequence[Clip], training: Sequence[Clip], count: int
) -> Iterator[Column]:
    yield _REAL, pose_scores(recorded_poses(held_out, count), held_out, training)
    yield _REPAIR, pose_scores(engine.pose_prior.sample(count, steps=_POSE_STEPS), held_out, training)


def evaluate(
    candidates: Sequence[Candidate],
    clips: Sequence[Clip],
    parts: Collection[str] = PARTS,
    retrieval_file: Path | None = None,
    limit: int | None = None,
) -> dict[str, Scores]:
    """Columns by name. Repair uses `direct` and the engine's pose prior. `limit` caps every count."""
    if unknown := set(parts) - set(PARTS):
        raise InputError(f"There is no part {unknown.pop()!r}. The parts are: {', '.join(PARTS)}.")
    held_out, training = ([clip for clip in clips if clip.split == split] for split in ("val", "train"))
    examples, engine = held_out_examples(held_out, limit), candidates[0].engine
    if len(examples) < 2 and set(parts) != {"prompts"}:
        raise InputError(
            "The corpus has too few captioned clips in its val split. Only the prompts can be checked."
        )
    if "repair" in parts and len(held_out) < 2:
        raise InputError(
            "The repair tasks need two or more clips in the val split. Leave them out with --parts."
        )
    found: list[Column] = []
    pinnable = [candidate for candidate in candidates if engine.model(candidate.model).space.hint_features]
    if "text" in parts:
        found += _text_columns(candidates, examples, load_retrieval(retrieval_file, engine.device))
    if "prompts" in parts:
        found += [(candidate.model, prompt_scores(candidate, limit)) for candidate in candidates]
    if "pins" in parts:
        found += [(candidate.model, candidate.pins(examples, limit or _PIN_CLIPS)) for candidate in pinnable]
    if "pose" in parts:
        found += _pose_columns(engine, held_out, training, limit or _POSES)
    if "repair" in parts:
        found.append((_REPAIR, repair_scores(engine, held_out, limit or _REPAIR_CLIPS, training)))
    columns: dict[str, Scores] = defaultdict(dict)
    for name, scores in found:
        columns[name] |= scores
    return {name: scores for name, scores in columns.items() if scores}


def markdown(columns: dict[str, Scores]) -> str:
    rows = dict.fromkeys(name for scores in columns.values() for name in scores)
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += [
        [name, *(f"{scores[name]:.3g}" if name in scores else "" for scores in columns.values())]
        for name in rows
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
