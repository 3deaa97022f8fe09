"""Repair: finding faults, filling what is hidden, denoising, completing poses, natural IK and fitting.

A "pose" in the prior's sense is the local rotations below the pelvis: `rotations[..., 1:, :]`.
"""
