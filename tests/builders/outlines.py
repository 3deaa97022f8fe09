"""BVH files from an indented outline of joints, for skeletons of any shape. Only numpy."""

import numpy as np

TRUNK = """
Hips 0 95 0
 Spine 0 12 0
  Chest 0 20 0
   Neck 0 20 0
    Head 0 10 0
     End 0 18 0
"""
ARM = """
{Side}Shoulder 4 15 0
 {Side}Arm 14 0 0
  {Side}ForeArm 28 0 0
   {Side}Hand 26 0 0
"""
LEG = """
{Side}UpLeg 9 -4 0
 {Side}Leg 0 -42 0
  {Side}Foot 0 -41 0
   {Side}ToeBase 0 -6 14
    End 0 0 6
"""


def _rows(outline, depth=0, side="Left", sign=1):
    for line in filter(str.strip, outline.splitlines()):
        name, *offset = line.split()
        name = name.format(Side=side, side=side.lower(), S=side[0], s=side[0].lower())
        yield depth + len(line) - len(line.lstrip()), name, np.array(offset, float) * (sign, 1, 1)


def _both_sides(outline, depth, left):
    return [*_rows(outline, depth, "Left", left), *_rows(outline, depth, "Right", -left)]


def figure(trunk=TRUNK, arm=ARM, leg=LEG, chest=2, left=1):
    """Rows of depth, name and offset in centimetres, Y up and facing +Z.

    The arms hang from the trunk's joint at the depth `chest`. With `left` at -1 the sides are named as in a mirror.
    """
    return [*_rows(trunk), *_both_sides(arm, chest + 1, left), *_both_sides(leg, 1, left)]


def write_bvh(path, rows, pose=lambda frame: {}, frames=10):
    """`pose` gives degrees about Z, X and Y by joint, and under "travel" the shift of the first joint."""
    lines = ["HIERARCHY"]
    joints = []
    open_blocks = 0
    for depth, name, offset in rows:
        lines += ["}"] * (open_blocks - depth)
        open_blocks = depth + 1
        place = "OFFSET " + " ".join(map(str, offset))
        if name == "End":
            lines += ["End Site", "{", place]
            continue
        channels = "3" if joints else "6 Xposition Yposition Zposition"
        lines += [f"{'JOINT' if joints else 'ROOT'} {name}", "{", place]
        lines.append(f"CHANNELS {channels} Zrotation Xrotation Yrotation")
        joints.append(name)
    lines += ["}"] * open_blocks + ["MOTION", f"Frames: {frames}", "Frame Time: 0.0333333"]
    for frame in range(frames):
        posed = pose(frame)
        values = [rows[0][2] + posed.get("travel", 0), *(posed.get(joint, (0, 0, 0)) for joint in joints)]
        lines.append(" ".join(map(str, np.concatenate(values))))
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path
