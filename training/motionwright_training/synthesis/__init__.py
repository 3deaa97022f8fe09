"""Motion that the recordings lack, made by key-framing, layering, looping and joining."""
