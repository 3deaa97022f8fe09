"""The messages of retargeting and exporting, and of the hidden Blender that reads and writes scene files."""
