"""Many takes or prompts onto one or many rigs."""
