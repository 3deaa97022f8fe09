"""What `build.py` does, a step a file. It all runs on the standard library alone."""
