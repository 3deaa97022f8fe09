"""From a corpus to training batches: `plans` draws crops and captions, `motions` and `pins` fill them in."""
