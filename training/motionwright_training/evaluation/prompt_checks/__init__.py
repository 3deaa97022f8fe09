"""Prompts whose meaning geometry can check, in three sets. The numbers are metres, m/s, degrees and seconds."""
