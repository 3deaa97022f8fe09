"""The final solve: pins and planted feet, exact on the character's own proportions."""
