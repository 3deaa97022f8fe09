"""Pins on a rig's bones, in Blender's world, as pins on the body's joints."""

from .character import Character

bone_pin = Character.pin
placed_by_ik = Character.placed_by_ik
