"""Generating for held-out captions, and scoring the clips against the real ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.distance import pdist

from motionwright.body.motion import Motion
from motionwright.networks.device import CPU
from motionwright.networks.text_encoder import TextConfig
from motionwright.sampling.model import shared_encoder

from ..corpus.clip import Clip
from .measures import Positions, jerk, penetration, skate
from .retrieval import LONGEST_SECONDS, Embeddings, Retrieval, frechet, motion_features, r_precision

Generate = Callable[[list[str], int, list[int]], list[Positions]]
"""From prompts, a number of frames and a seed for each prompt to joint positions."""

_CLIPS_A_BATCH = 64
"""Enough to keep a GPU busy."""


@dataclass(frozen=True)
class Example:
    take: str
    text: str
    motion: Motion


def held_out_examples(clips: Sequence[Clip], limit: int | None = None) -> list[Example]:
    """Every caption that the retrieval model reads whole, with the middle whole seconds of its span."""
    encoder = shared_encoder(TextConfig(), CPU)
    examples = []
    for clip in clips:
        for span in clip.spans:
            seconds = min((span.end - span.start) // clip.fps, LONGEST_SECONDS)
            frames = round(seconds * clip.fps)
            start = (span.start + span.end - frames) // 2
            for text in span.texts:
                if frames and len(encoder.tokenizer.encode(text)) <= encoder.config.max_tokens:
                    examples.append(Example(clip.name, text, clip.motion(start, start + frames)))
    if not limit:
        return examples
    return examples[:: max(len(examples) // limit, 1)][:limit]


def _batches(examples: Sequence[Example]) -> list[list[int]]:
    """The examples' numbers, in batches of one length."""
    by_length = defaultdict(list)
    for number, example in enumerate(examples):
        by_length[len(example.motion)].append(number)
    return [
        rows[start : start + _CLIPS_A_BATCH]
        for rows in by_length.values()
        for start in range(0, len(rows), _CLIPS_A_BATCH)
    ]


def generated(examples: Sequence[Example], generate: Generate, repeat: int) -> list[Positions]:
    """A clip for each example. Every example of every `repeat` has a seed of its own."""
    clips: dict[int, Positions] = {}
    for rows in _batches(examples):
        prompts = [examples[row].text for row in rows]
        frames = len(examples[rows[0]].motion)
        seeds = [repeat * len(examples) + row for row in rows]
        clips |= zip(rows, generate(prompts, frames, seeds), strict=True)
    return [clips[row] for row in range(len(examples))]


def _embedded(
    examples: Sequence[Example], clips: Sequence[Positions], retrieval: Retrieval
) -> tuple[Embeddings, Embeddings]:
    """The embeddings of the clips, and those of their captions."""
    device = retrieval.text.places.device
    encoder = shared_encoder(TextConfig(), device)
    of_clips = np.empty((len(examples), retrieval.size))
    of_texts = np.empty_like(of_clips)
    for rows in _batches(examples):
        positions = torch.from_numpy(np.stack([clips[row] for row in rows])).float().to(device)
        valid = torch.ones(positions.shape[:2], dtype=torch.bool, device=device)
        text, text_mask = encoder([examples[row].text for row in rows])
        embeddings = retrieval(motion_features(positions), valid, text, text_mask)
        of_clips[rows], of_texts[rows] = (tensor.cpu().numpy() for tensor in embeddings)
    return of_clips, of_texts


def text_scores(
    examples: Sequence[Example], repeats: Sequence[Sequence[Positions]], retrieval: Retrieval
) -> dict[str, float]:
    """The table's rows. Each of the `repeats` holds a clip for each example."""
    real, texts = _embedded(examples, [example.motion.positions for example in examples], retrieval)
    made = [_embedded(examples, clips, retrieval)[0] for clips in repeats]
    takes = np.array([example.take for example in examples])
    all_clips = [clip for clips in repeats for clip in clips]
    scores = {
        "R-precision, top 1": np.mean([r_precision(clips, texts, takes, top=1) for clips in made]),
        "R-precision, top 3": np.mean([r_precision(clips, texts, takes, top=3) for clips in made]),
        "FID": frechet(np.concatenate(made), real),
        "Diversity": pdist(made[0]).mean(),
        "Skate, cm/s": np.mean([skate(clip, retrieval.fps) for clip in all_clips]),
        "Jerk, m/s³": np.mean([jerk(clip, retrieval.fps) for clip in all_clips]),
        "Floor penetration, cm": np.mean([penetration(clip) for clip in all_clips]),
    }
    if len(made) > 1:
        scores["Variety between seeds"] = np.linalg.norm(made[0] - made[1], axis=1).mean()
    return {name: float(score) for name, score in scores.items()}
