"""Captions made by rule from what a body does, checked against it, and reworded as people type them."""
