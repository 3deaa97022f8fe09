"""The set: the floors, stairs, obstacles and seats that a scene's meshes describe."""
