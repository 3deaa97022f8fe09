"""From a prompt to a plan of actions, by rules on the text alone. `parser.py` gives the order of the stages."""
