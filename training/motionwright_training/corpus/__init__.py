"""Captioned motion on the default body, all at one frame rate: the format, and building it from files."""
