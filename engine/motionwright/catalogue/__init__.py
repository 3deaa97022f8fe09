"""What the bundled weights know: their actions, how long each takes, and the language that they read."""
