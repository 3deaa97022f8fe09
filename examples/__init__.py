"""Scripts that drive the add-on with Blender as a Python module."""
