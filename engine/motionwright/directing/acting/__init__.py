"""What a sampled take is made to do before the finish: where it looks, when it reacts, and what it carries."""
