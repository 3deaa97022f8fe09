"""Measuring a model: prompts, retrieval, feet, pins, repair and poses."""
