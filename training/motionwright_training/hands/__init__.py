"""Training and scoring the model that chooses the shapes of the hands."""
