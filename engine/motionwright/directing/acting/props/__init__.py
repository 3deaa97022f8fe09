"""Props: finding a handle, planning the reach, and carrying the thing in the take.

A prop's shape and its grips are given as it *lies*, before it is first taken. Its *displacement* is the rigid
move from there. "First hand" is the one that a `Prop` names, and a second one follows it.
"""
