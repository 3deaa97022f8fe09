"""Fingers for a motion that has none: the shapes of a hand, and which one it takes when."""
