"""Repair with a pose prior (PoseD-Flow): completing, reaching, fitting, denoising and finding faults."""
