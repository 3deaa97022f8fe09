"""From noise and a prompt to one clip of at most ten seconds on the model's skeleton."""
