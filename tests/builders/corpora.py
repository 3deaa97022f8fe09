"""Small corpora made from formulas, and configs small enough to train in a second or two."""

import numpy as np

from motionwright.body import quaternions
from motionwright.body.contacts import detect_contacts
from motionwright.body.motion import Motion
from motionwright.body.skeleton import OFFSETS
from motionwright_training.config_files import read_config
from motionwright_training.corpus.clip import Clip, Span


def posed(frames, pace=0.0, height=0.97, fps=20, **turns):
    """Standing with the arms down. `j16=(0, 0, 1)` sets a joint's rotation vector, or one for each frame."""
    vectors = np.zeros((frames, 22, 3))
    vectors[:, 16, 2], vectors[:, 17, 2] = -1.35, 1.35
    for name, vector in turns.items():
        vectors[:, int(name[1:])] = vector
    root = np.tile(OFFSETS[0], (frames, 1))
    root[:, 1], root[:, 2] = height, pace * np.arange(frames) / fps
    motion = Motion(root, quaternions.exp(vectors), fps)
    return Motion(motion.root, motion.rotations, fps, detect_contacts(motion))


def walking(frames, pace=1.2, fps=20):
    swing = 0.4 * np.sin(2 * np.pi * np.arange(frames) / fps)[:, None] * (1, 0, 0)
    return posed(frames, pace, 0.95, fps, j1=swing, j2=-swing)


def clip(name, motion, *texts, split="train", steady=False, origin="user"):
    return Clip.of(f"test/{name}", motion, Span(0, len(motion), texts, origin, steady), split=split)


def two_actions(fps=20):
    """Both are their own mirror images."""
    up = posed(16, fps=fps, j16=(0, 0, 1.2), j17=(0, 0, -1.2))
    return [clip("up", up, "surrender"), clip("bow", posed(16, fps=fps, j3=(1.0, 0, 0)), "bow")]


TINY = (
    "train={steps=6,warmup=2,compile=false,save_every=2,learning_rate=1e-3}",
    "data={clips=2,batches=2,workers=0}",
    "network={width=32,hidden=32,heads=2,dual=1,single=0}",
    "text.encoder='sentence-transformers/all-MiniLM-L6-v2'",
)


def tiny(name, *changes):
    return read_config(name, [*TINY, *changes])
