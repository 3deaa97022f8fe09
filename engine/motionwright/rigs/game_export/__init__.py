"""Any rig as a game engine wants it: one root, a plain humanoid hierarchy, metres, and root motion."""
