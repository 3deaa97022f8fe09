"""How wrong a predicted clean motion is, in each of the engine's spaces. `registry.py` pairs them up."""
