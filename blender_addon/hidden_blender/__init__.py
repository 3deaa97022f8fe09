"""The program that a second, windowless Blender runs for the engine. `wire/hidden_blender.py` lists its tasks.

It reads rigs, writes keys and exports with the add-on's own code, but the add-on is never enabled in it, and
nothing in the add-on imports this package.
"""
