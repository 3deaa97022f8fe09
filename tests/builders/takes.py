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

    def moved(self, degrees=0.0, shift=(0, 0, 0), axis=(0, 1, 0)):
        """Turned about an axis through the origin, then shifted by these centimetres."""
        spin = turn(axis, degrees)
        return Take(self.root @ spin.T + shift, spin @ self.world, self.fps)

    def then(self, other):
        """With a cut to another take."""
        return Take(np.vstack([self.root, other.root]), np.vstack([self.world, other.world]), self.fps)

    def bvh(
        self,
        order="ZXY",
        six_channels=False,
        z_up=False,
        heap=False,
        rename=lambda name: name,
        rest=(0, 0, 0),
    ):
        """In a `heap`, every bone rests along X with a roll of its own. `rest` is where the hips rest."""
        to_file = TO_Z_UP if z_up else np.eye(3)
        axes = _heap_axes() if heap else np.tile(to_file, (len(NAMES), 1, 1))
        world = to_file @ self.world @ axes.swapaxes(1, 2)
        lines, columns = ["HIERARCHY"], []

        def add(joint):
            parent = PARENTS[joint]
            offset = axes[parent] @ OFFSETS[joint] if joint else to_file @ rest
            channels = [f"{axis}rotation" for axis in order]
            if six_channels or not joint:
                channels = [f"{axis}position" for axis in "XYZ"] + channels
                columns.append(np.tile(offset, (len(world), 1)) if joint else self.root @ to_file.T)
            local = world[:, parent].swapaxes(1, 2) @ world[:, joint] if joint else world[:, 0]
            columns.append(_angles(local, order))
            lines.extend(
                [f"{'JOINT' if joint else 'ROOT'} {rename(NAMES[joint])}", "{", _row("OFFSET", offset)]
            )
            lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
            for child in np.flatnonzero(np.equal(PARENTS, joint)):
                add(child)
            if joint not in PARENTS:
                lines.extend(["End Site", "{", _row("OFFSET", axes[joint] @ _reach(joint)), "}"])
            lines.append("}")

        add(0)
        lines += ["MOTION", f"Frames: {len(self.root)}", f"Frame Time: {1 / self.fps:.6f}"]
        return "\n".join(lines + [_row("", row).strip() for row in np.hstack(columns)]) + "\n"


def _reach(joint):
    """From the joint to its first child, or to its End Site."""
    if joint in PARENTS:
        return np.array(OFFSETS[PARENTS.index(joint)], float)
    ends = {"Head": (0, 18, 0), "LeftHand": (10, 0, 0), "RightHand": (-10, 0, 0)}
    return np.array(ends.get(NAMES[joint], (0, 0, 6)), float)


def _heap_axes():
    axes = []
    for joint in range(len(NAMES)):
        x = _reach(joint) / np.linalg.norm(_reach(joint))
        y = np.cross(x, np.random.default_rng(joint).normal(size=3))
        y /= np.linalg.norm(y)
        axes.append([x, y, np.cross(x, y)])
    return np.array(axes)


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


STANDING_HEIGHT = 97
"""Of the hips, with straight legs."""
X, Y, Z = np.eye(3)


def acted(pose, root, frames=20, fps=30.0):
    """A take with its arms down, from two functions of the time: local turns by name, and the hips' place."""
    times = np.arange(frames) / fps
    world = np.empty((frames, len(NAMES), 3, 3))
    for frame, time in enumerate(times):
        local = {"LeftArm": turn(Z, -75), "RightArm": turn(Z, 75), **pose(time)}
        for joint, (name, parent) in enumerate(zip(NAMES, PARENTS, strict=True)):
            world[frame, joint] = (world[frame, parent] if joint else np.eye(3)) @ local.get(name, np.eye(3))
    return Take(np.array([root(time) for time in times], float), world, fps)


def held(pose=None, place=(0, STANDING_HEIGHT, 0), frames=20, fps=30.0):
    return acted(lambda time: pose or {}, lambda time: place, frames, fps)


def gait(time):
    """The legs of a walk of two steps a second, with level feet."""
    local = {}
    for side, phase in (("Left", 2 * np.pi * time), ("Right", 2 * np.pi * time + np.pi)):
        thigh = -5 - 22 * np.sin(phase)
        knee = 8 + 44 * max(np.cos(phase), 0)
        local |= {
            f"{side}UpLeg": turn(X, thigh),
            f"{side}Leg": turn(X, knee),
            f"{side}Foot": turn(X, -thigh - knee),
        }
    return local


def walk(frames=31, fps=30.0, hips=lambda time: 0):
    """Straight along +Z from the origin, on feet that do not slide. The hips alone turn by `hips` degrees."""
    take = acted(gait, lambda time: (0, 0, 0), frames, fps)
    ankles = take.positions[:, [NAMES.index("LeftFoot"), NAMES.index("RightFoot")]]
    lower = ankles[1:, :, 1].argmin(1)
    take.root[1:, 2] = -np.diff(ankles[..., 2], axis=0)[np.arange(frames - 1), lower].cumsum()
    take.root[:, 1] = 2 - take.positions[..., 1].min(1)
    take.world[:, 0] = [turn(Y, hips(frame / fps)) for frame in range(frames)]
    return take
