"""Reading poses from a rig and writing keys to its actions, whatever state the scene is in.

Motionwright works on a character's motion, and leaves the user's layers over it alone. `layers` tells the two
apart, `playing` finds the motion's action, and `timing` converts between its frames and the scene's.
`audition` reads an action. `write` makes a new one, `splice` an edited copy, and `playback` plays either.
`hand_edits` tells which keys the user has changed since.

The hidden Blender uses this package without the add-on's engine client, so it imports nothing from there.
"""
