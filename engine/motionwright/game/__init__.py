"""A game's move set: gaits in eight directions, the starts, stops and turns that join them, and one-off moves."""
