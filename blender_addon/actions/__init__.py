"""Reading poses from a rig and writing keys to its actions."""
