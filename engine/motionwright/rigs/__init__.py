"""Any humanoid armature as the engine's body, and back. `docs/rigs.md` walks through it.

    understanding a rig:  armature -> mapping/ -> t_pose -> calibration -> engine_space -> character
    keying it:            keying/ -> keyframes

Transforms act on columns. `T_a_b` is 4 x 4 and takes points from space b to space a, and `R_a_b` is its 3 x 3
rotation. The spaces are Blender's `world`, the `armature`'s own, each `bone`'s and the `engine`'s. A pose is a
`T_armature_bone`. A displacement stays in the armature's space: it takes a bone from the rig's neutral pose to
where it is now. Points and directions whose names give no space are in the armature's.
"""
