"""The messages of repair."""
