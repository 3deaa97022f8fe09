"""Two characters who act with each other. `duet.py` is the way through, and `interactions.py` the table."""
