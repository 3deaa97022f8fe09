"""The last step of every path that makes or changes a motion."""
