"""Motion spaces: what differs between one flow-matching model and another."""
