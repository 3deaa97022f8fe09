"""FBX 6 and 7, binary or text.

`binary` and `text` turn a file into records, `document` finds the objects among them, and `tree` and `curves` make
a take of those. `rewriting` saves an old file in the form that every Blender can import.
"""
