"""What the solve must satisfy. To add something, subclass `Task` or `Limit` and list it in `stages.py`."""
