"""What an animator asks for (pins, key poses, paths, blocks, loops) and how it becomes a shot."""
