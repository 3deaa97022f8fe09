"""Reading poses from a rig and writing keys to its actions.

The hidden Blender uses this package without the add-on's engine client, so it imports nothing from there.
"""
