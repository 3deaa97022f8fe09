"""Any humanoid armature as the 22-joint body, and back.

    understanding a rig:  armature -> mapping -> t_pose -> physique -> stage -> `Character`
    keying it:            seating -> controls -> goals -> posing -> keying -> channels -> reduction

Matrices are 4 x 4, act on columns and lie in the armature's own space unless their name says otherwise.
"""
