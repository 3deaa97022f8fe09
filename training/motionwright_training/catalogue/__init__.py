"""Building the index of known actions that ships with the weights."""
