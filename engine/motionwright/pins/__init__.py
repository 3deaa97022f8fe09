"""What a user asks of a body at a frame, and the table of goals that the sampler and the solve read."""
