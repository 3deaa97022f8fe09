"""A small made-up take, and BVH files of it as different tools write them. Only numpy."""

from dataclasses import dataclass

import numpy as np

from builders.humanoids import turn


def _skeleton():
    """Depth first, in centimetres, Y up, facing +Z."""
    yield from (("Hips", "", (0, 0, 0)), ("Spine", "Hips", (0, 10, 0)), ("Spine1", "Spine", (0, 18, 0)))
    yield from (("Neck", "Spine1", (0, 20, 0)), ("Head", "Neck", (0, 10, 1)))
    for side, x in (("Left", 1), ("Right", -1)):
        arm = ("Spine1", "Shoulder", (3, 15, 0)), ("", "Arm", (14, 0, 0)), ("", "ForeArm", (28, 0, 0))
        yield from _chain(side, x, (*arm, ("", "Hand", (25, 0, 0))))
    for side, x in (("Left", 1), ("Right", -1)):
        leg = ("Hips", "UpLeg", (9, -7, 0)), ("", "Leg", (0, -42, 0)), ("", "Foot", (0, -40, 0))
        yield from _chain(side, x, (*leg, ("", "ToeBase", (0, -6, 13))))


def _chain(side, x, links):
    last = None
    for parent, name, offset in links:
        yield side + name, parent or last, np.multiply(offset, (x, 1, 1))
        last = side + name


NAMES, _PARENT_NAMES, OFFSETS = zip(*_skeleton(), strict=True)
PARENTS = [NAMES.index(name) if name else -1 for name in _PARENT_NAMES]
LIMBS = [
    side + part for side in ("Left", "Right") for part in ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot")
]
LIMB_JOINTS = [
    f"{s}_{j}" for s in ("left", "right") for j in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
]
TO_Z_UP = turn((1, 0, 0), 90)


def directions(heads):
    """Of the eight limb segments, from the heads of `LIMBS`."""
    segments = np.diff(heads.reshape(len(heads), 4, 3, 3), axis=2).reshape(len(heads), 8, 3)
    return segments / np.linalg.norm(segments, axis=-1, keepdims=True)


def degrees_apart(a, b):
    return np.degrees(np.linalg.norm(a - b, axis=-1)).max()


@dataclass
class Take:
    root: np.ndarray
    world: np.ndarray
    """Each joint's rotation matrix, from the T-pose."""
    fps: float

    @property
    def positions(self):
        positions = [self.root]
        for offset, parent in zip(OFFSETS[1:], PARENTS[1:], strict=True):
            positions.append(positions[parent] + self.world[:, parent] @ offset)
        return np.stack(positions, 1)

    @property
    def directions(self):
        return directions(self.positions[:, [NAMES.index(name) for name in LIMBS]])

    def bvh(self, order="ZXY", six_channels=False, z_up=False, heap=False, rename=lambda name: name):
        """In a `heap`, every bone rests along X with a roll of its own."""
        axes = np.tile(TO_Z_UP if z_up else np.eye(3), (len(NAMES), 1, 1))
        reaches = {
            parent: np.array(OFFSETS[child], float) for child, parent in reversed(list(enumerate(PARENTS)))
        }
        ends = {"Head": (0, 18, 0), "LeftHand": (10, 0, 0), "RightHand": (-10, 0, 0)}
        reaches = [
            reaches.get(joint, np.array(ends.get(name, (0, 0, 6.0)))) for joint, name in enumerate(NAMES)
        ]
        world = (axes[0] @ self.world).copy()
        for joint, reach in enumerate(reaches * heap):
            x = reach / np.linalg.norm(reach)
            y = np.cross(x, np.random.default_rng(joint).normal(size=3))
            axes[joint] = [x, y / np.linalg.norm(y), np.cross(x, y) / np.linalg.norm(y)]
        world = world @ axes.swapaxes(1, 2)
        lines, columns, open_joints = ["HIERARCHY"], [], []
        for joint, parent in enumerate([*PARENTS, -1]):
            while open_joints and open_joints[-1] != parent:
                if (last := open_joints.pop()) not in PARENTS:
                    lines += ["End Site", "{", _row("OFFSET", axes[last] @ reaches[last]), "}"]
                lines.append("}")
            if joint == len(NAMES):
                break
            open_joints.append(joint)
            offset, moves = axes[parent] @ OFFSETS[joint], six_channels or not joint
            channels = [f"{axis}position" for axis in "XYZ" * moves] + [f"{axis}rotation" for axis in order]
            lines += [f"{'JOINT' if joint else 'ROOT'} {rename(NAMES[joint])}", "{", _row("OFFSET", offset)]
            lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
            root = self.root @ TO_Z_UP.T if z_up else self.root
            columns += [np.tile(offset, (len(root), 1)) if joint else root] * moves
            local = world[:, parent].swapaxes(1, 2) @ world[:, joint] if joint else world[:, 0]
            columns.append(_angles(local, order))
        lines += ["MOTION", f"Frames: {len(self.root)}", f"Frame Time: {1 / self.fps:.6f}"]
        return "\n".join(lines + [_row("", row).strip() for row in np.hstack(columns)]) + "\n"


def _row(label, values):
    return " ".join([label, *(f"{value:.6f}" for value in values)])


def _angles(matrices, order):
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1 if (j - i) % 3 == 1 else -1
    first = np.arctan2(-sign * matrices[:, j, k], matrices[:, k, k])
    third = np.arctan2(-sign * matrices[:, i, j], matrices[:, i, i])
    return np.degrees(np.column_stack([first, np.arcsin(sign * matrices[:, i, k]), third]))


def stroll(frames=24, fps=24.0):
    """A stiff walk that curves to its left, starting at the origin facing +Z, with a foot always on the floor."""
    x, y, z = np.eye(3)
    world = np.empty((frames, len(NAMES), 3, 3))
    times = np.arange(frames) / fps
    for frame, time in enumerate(times):
        swing = np.sin(2 * np.pi * time)
        local = {"Hips": turn(y, 25 * time), "Spine1": turn(y, 8 * swing), "Head": turn(x, 6 * swing)}
        for side, sign in (("Left", 1), ("Right", -1)):
            thigh, knee = -15 - 22 * swing * sign, 32 + 18 * np.cos(2 * np.pi * time) * sign
            local |= {
                f"{side}UpLeg": turn(x, thigh),
                f"{side}Leg": turn(x, knee),
                f"{side}Foot": turn(x, -thigh - knee),
            }
            local |= {f"{side}Arm": turn(x, 25 * swing * sign) @ turn(z, -70 * sign)}
            local |= {
                f"{side}ForeArm": turn(y, -sign * (40 + 15 * swing)),
                f"{side}Hand": turn(x, 30 * swing),
            }
        for joint, (name, parent) in enumerate(zip(NAMES, PARENTS, strict=True)):
            world[frame, joint] = (world[frame, parent] if joint else np.eye(3)) @ local.get(name, np.eye(3))
    take = Take(np.column_stack([20 * times**2, 0 * times, 100 * times]), world, fps)
    take.root[:, 1] = 2 - take.positions[..., 1].min(1)
    return take
