"""From noise and a prompt to one clip, no longer than the model knows, on its own skeleton."""
