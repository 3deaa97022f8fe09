"""Captioned motion on the model's skeleton at its frame rate: the format, and building it from files."""
