"""The whole evaluation of some models, as one table."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from motionwright import Engine
from motionwright.body.skeleton import FPS
from motionwright.errors import InputError
from motionwright.repair.prior import load_prior
from motionwright.sampling.conversion import to_motions
from motionwright.sampling.sampler import integrate
from motionwright.sampling.schedule import Schedule
from motionwright.spaces.standardised import StandardisedSpace

from ..corpus.clip import Clip
from .measures import Positions
from .pin_scores import pin_scores
from .pose_scores import pose_scores, recorded_poses
from .prompt_checks import BASIC, HELD_OUT, SEEDS, TUNING, Check
from .retrieval import BUNDLED_RETRIEVAL, load_retrieval
from .text_scores import generated, held_out_examples, text_scores

PARTS = ("text", "prompts", "pins", "repair", "pose")
_TEXT_SEEDS, _PIN_CLIPS, _REPAIR_CLIPS, _POSES = 2, 48, 24, 2000
_REAL, _REPAIR = "real motion", "pose prior and repair"

Scores = dict[str, float]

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
    return {
        f"Prompt checks, {len(checks[:limit])} {name}, %": 100
        * float(np.mean([candidate.passes(check, checks is not HELD_OUT) for check in checks[:limit]]))
        for name, checks in sets.items()
    }


def evaluate(
    candidates: Sequence[Candidate],
    clips: Sequence[Clip],
    parts: Collection[str] = PARTS,
    retrieval_file: Path = BUNDLED_RETRIEVAL,
    prior_file: Path | None = None,
    limit: int | None = None,
) -> dict[str, Scores]:
    """Columns by name. Repair uses the bundled models. `limit` caps every count, for a quick look."""
    if unknown := set(parts) - set(PARTS):
        raise InputError(f"There is no part {unknown.pop()!r}. The parts are: {', '.join(PARTS)}.")
    held_out, training = ([clip for clip in clips if clip.split == split] for split in ("val", "train"))
    examples, engine = held_out_examples(held_out, limit), candidates[0].engine
    if len(examples) < 2 and set(parts) != {"prompts"}:
        raise InputError(
            "The corpus has too few captioned clips in its val split. Only the prompts can be checked."
        )
    columns: dict[str, Scores] = defaultdict(dict)
    if "text" in parts:
        retrieval = load_retrieval(retrieval_file, engine.device)
        columns[_REAL] = text_scores(
            examples, [[example.motion.positions for example in examples]], retrieval
        )
        del columns[_REAL]["FID"]
    for candidate in candidates:
        model, scores = engine.model(candidate.model), columns[candidate.model]
        if "text" in parts:
            takes = [generated(examples, candidate.raw, seed) for seed in range(_TEXT_SEEDS)]
            scores |= text_scores(examples, takes, retrieval)
        if "prompts" in parts:
            scores |= prompt_scores(candidate, limit)
        if "pins" in parts and model.space.hint_features:
            scores |= pin_scores(model, candidate.schedule, examples, limit or _PIN_CLIPS)
    if "pose" in parts:
        count = limit or _POSES
        columns[_REAL] |= pose_scores(recorded_poses(held_out, count), held_out, training)
        columns[_REPAIR] |= pose_scores(load_prior(prior_file).sample(count, steps=100), held_out, training)
    if "repair" in parts:
        from .repair_tasks import repair_scores

        columns[_REPAIR] |= repair_scores(engine, held_out, limit or _REPAIR_CLIPS, training)
    return {name: scores for name, scores in columns.items() if scores}


def markdown(columns: dict[str, Scores]) -> str:
    rows = dict.fromkeys(name for scores in columns.values() for name in scores)
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += [
        [name, *(f"{scores[name]:.3g}" if name in scores else "" for scores in columns.values())]
        for name in rows
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
