"""What the solve must satisfy. To add something, subclass `Task` or `Limit`.

One that every actor has is listed in `stages.py`. Any other is handed to `finish`, as `extras.py` describes.
"""
