"""The engine behind a loopback socket, and the jobs that it does for Blender."""
