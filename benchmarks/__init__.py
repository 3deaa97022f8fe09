"""Speed and accuracy measurements. `python -m benchmarks` times every feature."""
