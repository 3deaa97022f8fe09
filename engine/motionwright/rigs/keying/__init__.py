"""From a motion to a rig's channels.

binding -> controls     which bones take keys, and which part of the body each moves with
bone_poses, hinges      where those bones must be on each frame
posing -> keyer         the channels that put them there, under their parents and constraints
reduction               fewer keys, with the modules that it lists
checks                  what the user should know about the result
"""
