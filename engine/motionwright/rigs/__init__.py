"""Any humanoid armature as the 22-joint body, and back.

    armature -> mapping -> t_pose -> stage -> `Character` -> controls -> posing -> channels

Matrices are 4 x 4, act on columns and lie in the armature's own space unless their name says otherwise.
"""
