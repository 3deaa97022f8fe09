"""Generating for held-out captions, and scoring the clips against the real ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.distance import pdist

from motionwright.body.motion import Motion
from motionwright.body.skeleton import FPS
from motionwright.networks.device import CPU
from motionwright.networks.text_encoder import TextConfig
from motionwright.sampling.model import shared_encoder

from ..corpus.clip import Clip
from .measures import Positions, jerk, penetration, skate
from .retrieval import Embeddings, Retrieval, frechet, motion_features, r_precision

Generate = Callable[[list[str], int, list[int]], list[Positions]]
"""From prompts, a number of frames and a seed for each prompt to joint positions."""

_LONGEST, _BATCH = 10 * FPS, 64


@dataclass(frozen=True)
class Example:
    take: str
    text: str
    motion: Motion


def held_out_examples(clips: Sequence[Clip], limit: int | None = None) -> list[Example]:
    """Every caption that the bundled encoder reads whole, with the middle whole seconds of its span."""
    encoder = shared_encoder(TextConfig(), CPU)
    examples = []
    for clip in clips:
        for span in clip.spans:
            frames = min((span.end - span.start) // FPS * FPS, _LONGEST)
            start = (span.start + span.end - frames) // 2
            for text in span.texts:
                if frames and len(encoder.tokenizer.encode(text)) <= encoder.config.max_tokens:
                    examples.append(Example(clip.name, text, clip.motion(start, start + frames)))
    return examples[:: max(len(examples) // limit, 1)][:limit] if limit else examples


def _batches(examples: Sequence[Example]) -> list[list[int]]:
    by_length = defaultdict(list)
    for i, example in enumerate(examples):
        by_length[len(example.motion)].append(i)
    return [rows[i : i + _BATCH] for rows in by_length.values() for i in range(0, len(rows), _BATCH)]


def generated(examples: Sequence[Example], generate: Generate, seed: int) -> list[Positions]:
    motions: dict[int, Positions] = {}
    for rows in _batches(examples):
        seeds = [seed * len(examples) + i for i in rows]
        prompts, frames = [examples[i].text for i in rows], len(examples[rows[0]].motion)
        motions |= zip(rows, generate(prompts, frames, seeds), strict=True)
    return [motions[i] for i in range(len(examples))]


def _embedded(
    examples: Sequence[Example], motions: Sequence[Positions], retrieval: Retrieval
) -> tuple[Embeddings, Embeddings]:
    """Of the clips and of their captions."""
    device = retrieval.text.places.device
    encoder = shared_encoder(TextConfig(), device)
    both = np.empty((2, len(examples), retrieval.text.outward.out_features))
    for rows in _batches(examples):
        features = motion_features(torch.from_numpy(np.stack([motions[i] for i in rows])).float().to(device))
        valid = torch.ones_like(features[..., 0], dtype=torch.bool)
        embeddings = retrieval(features, valid, *encoder([examples[i].text for i in rows]))
        both[:, rows] = torch.stack(embeddings).cpu().numpy()
    return both[0], both[1]


def text_scores(
    examples: Sequence[Example], takes: Sequence[Sequence[Positions]], retrieval: Retrieval
) -> dict[str, float]:
    """`takes` holds a clip for each example, once for each seed."""
    real, texts = _embedded(examples, [example.motion.positions for example in examples], retrieval)
    made = [_embedded(examples, motions, retrieval)[0] for motions in takes]
    groups = np.array([example.take for example in examples])
    positions = [clip for take in takes for clip in take]
    scores = {
        "R-precision, top 1": np.mean([r_precision(clips, texts, groups, 1) for clips in made]),
        "R-precision, top 3": np.mean([r_precision(clips, texts, groups) for clips in made]),
        "FID": frechet(np.concatenate(made), real),
        "Diversity": pdist(made[0]).mean(),
        "Skate, cm/s": np.mean([skate(clip) for clip in positions]),
        "Jerk, m/s³": np.mean([jerk(clip) for clip in positions]),
        "Floor penetration, cm": np.mean([penetration(clip) for clip in positions]),
    }
    if len(made) > 1:
        scores["Variety between seeds"] = np.linalg.norm(made[0] - made[1], axis=1).mean()
    return {name: float(score) for name, score in scores.items()}
