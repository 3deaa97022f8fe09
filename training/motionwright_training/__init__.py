"""Corpora, the trainer and the evaluation for Motionwright's models."""
