"""Finding the controls of a rig, by following its constraints from the mapped bones."""

import re
from functools import lru_cache

import numpy as np

from ..body.skeleton import PARENTS
from .armature import RIGS_KEPT, Constraint
from .controls import COPIES, END_OF, FIRST_FINGER, ROOT, Controls, Hinge, Pole, Rider
from .families import DEFORM, TWIST
from .matrices import Matrix, compose, degrees_between, rotation_of
from .names import parse
from .physique import Physique

_TRUNK = (0, 3, 6, 9, 15)
_CARRIERS = (*COPIES, "CHILD_OF", "ARMATURE")
_AIMS = ("DAMPED_TRACK", "STRETCH_TO", "TRACK_TO", "LOCKED_TRACK")


class _Seating(Controls):
    def __init__(self, physique: Physique) -> None:
        super().__init__(physique)
        self._armature, self._stance = physique.armature, physique.stance
        # Bones whose own channels others copy, such as a finger's master control, are best left at rest.
        self._levers = {
            link.target for links in self._armature.constraints.values() for link in links if link.local
        }

    def _follow(self, bone: int, part: int, matrix: Matrix) -> list[int]:
        """Seats a bone and whatever it copies. Returns the controls among them."""
        if bone in self.riders:
            return []
        self.riders[bone], found = Rider(part, matrix), [bone] * self.is_control(bone)
        for link in self.links(bone):
            if link.target < 0 or link.head_tail:
                continue
            own = self._stance[link.target]
            carries = link.kind in _CARRIERS and link.influence > 0.999
            if carries or (
                link.kind in (*COPIES, "COPY_LOCATION") and self._coincide(own[:3, 3], matrix[:3, 3])
            ):
                if link.kind in COPIES and not link.local:
                    own = matrix if link.kind == "COPY_TRANSFORMS" else compose(matrix[:3, :3], own[:3, 3])
                found += self._follow(link.target, part, own)
        return found

    def _coincide(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.linalg.norm(a - b, axis=-1) < 2e-3 * self.physique.size

    def _seat_rigify_spine(self) -> None:
        """Rigify's spine controls pivot at the end of their bone that is nearer the waist, so only names tell."""
        mapped = {bone: joint for joint, bone in self.physique.joint_bones.items()}
        for bone, name in enumerate(self._armature.names):
            if found := re.fullmatch(r"(.+)_fk(\.\d+)?", name):
                deform = self._armature.indices.get(f"DEF-{found[1]}{found[2] or ''}", -1)
                if joints := [mapped[above] for above in self._armature.lineage(deform) if above in mapped]:
                    self._follow(bone, joints[-1], self._stance[bone])
            elif name == "neck" and "neck" in self.physique.bones:
                self._follow(bone, mapped[self.physique.bones["neck"]], self._stance[bone])

    def _seat_twins(self, bone: int, part: int, upstream: np.ndarray) -> None:
        """FK and IK chains lie exactly on the bones that they drive."""
        stance, own = self._stance[upstream], self._stance[bone]
        alike = self._coincide(stance[:, :3, 3], own[:3, 3]) & (
            degrees_between(stance[:, :3, 1], own[:3, 1]) < 2
        )
        for twin in set(upstream[alike].tolist()) - self._levers:
            self.riders.setdefault(twin, Rider(part, self._stance[twin]))

    def _handle(self, bone: int) -> int:
        """The control that moves an IK target or a pole: itself, or else the topmost one that is its own."""
        if self.is_control(bone):
            return bone
        body = self._armature.upstream([self.physique.bones["pelvis"]])
        own = [
            above for above in self._armature.lineage(bone) if self.is_control(above) and above not in body
        ]
        return own[0] if own else -1

    def _seat_ik(self, bone: int, link: Constraint) -> None:
        part, tail = self.part_of(bone), self._armature.tails[bone]
        ends_limb = part in END_OF and self._coincide(tail, self.physique.points[END_OF[part]])
        carrier = END_OF[part] if ends_limb else part
        seated = self._follow(link.target, carrier, compose(self._stance[link.target, :3, :3], tail))
        if not seated and (handle := self._handle(link.target)) >= 0:
            self._follow(handle, carrier, self._stance[handle])
        top = self._armature.lineage(bone)[-link.chain :][0]
        if (
            part in END_OF
            and link.pole >= 0
            and top in self.riders
            and (pole := self._handle(link.pole)) >= 0
        ):
            self.poles.append(Pole(pole, top, part, link.pole_angle))
        if ends_limb and link.hinge >= 0:
            axis = rotation_of(self._stance[bone])[:, link.hinge]
            self.hinges[part] = Hinge(axis, link.stretch, -1 if self.is_control(bone) else top)

    def _seat_carrier(self) -> None:
        """The bone that takes the whole body along: above both legs and spine, and free to move."""
        armature = self._armature
        trunk = [
            bone for bone, rider in self.riders.items() if rider.part in (0, 9) and self.is_control(bone)
        ]
        line = armature.lineage(armature.common_ancestor(trunk))
        movable = [bone for bone in line if self.is_control(bone) and not armature.has("connected", bone)]
        free = [bone for bone in movable if bone not in self.riders or self.riders[bone].part != ROOT]
        if free:
            # A control that only holds the bone behind the hips is the one that animators use.
            on_top = len(free) > 1 and free[-1] in self.riders and armature.has("helper", free[-2])
            self._follow(free[-1 - on_top], 0, self._stance[free[-1 - on_top]])

    def _seat_twists(self) -> None:
        armature, bones = self._armature, self.physique.joint_bones
        for lower, end in END_OF.items():
            if self.is_control(bones[lower]) and bones[lower] in armature.lineage(bones[end]):
                chain = armature.between(bones[lower], bones[end])
                beside = [
                    b for b in armature.children[bones[lower]] if parse(armature.names[b]).mentions(TWIST)
                ]
                for bone in [*chain[-1:], *set(beside) - set(chain)]:
                    if not self.links(bone) and bone not in self.riders:
                        self.twists[bone] = lower

    def _seat_loose_bones(self) -> None:
        """Exporting a Rigify rig cuts its breast, pelvis and face bones off from the trunk that they lie on."""
        trunk = {joint: bone for joint, bone in self.physique.joint_bones.items() if joint in _TRUNK}
        heads = self._armature.heads
        middles = (heads + self._armature.tails)[list(trunk.values())] / 2
        for bone in self._armature.below(-1):
            loose = self._armature.names[bone].startswith(DEFORM) and self.part_of(bone) in (-1, ROOT)
            if loose and not self.is_rigify and bone not in self._armature.lineage(trunk[0]):
                nearest = np.linalg.norm(middles - heads[bone], axis=1).argmin()
                self.riders[bone] = Rider(list(trunk)[nearest], self._stance[bone])

    def _note_strays(self, mapped: list[int]) -> None:
        """Constraints on the body that no key can overrule."""
        for bone, rider in self.riders.items():
            for link in self.links(bone):
                ties = link.kind in COPIES and self.part_of(link.target) != rider.part
                strays = link.target < 0 or (
                    bone in mapped and (ties or link.kind in ("ACTION", "TRANSFORM"))
                )
                if strays and link.influence and not link.kind.startswith(("LIMIT", "COPY_SCALE")):
                    kind = link.kind.replace("_", " ").title().replace("Ik", "IK")
                    self.notes.append(
                        f"The {kind} constraint on {self._armature.names[bone]} overrides the keys. "
                        "Mute it to see the whole motion."
                    )

    def _seat_ik_chains(self, upstream: list[int], direct: set[int]) -> None:
        for bone in upstream:
            for link in self.links(bone):
                if link.kind == "IK" and link.target >= 0 and self.part_of(bone) >= 0:
                    self._seat_ik(bone, link)
                    if bone in direct and (lower := self.part_of(bone)) in END_OF:
                        self.tweaks -= {b for b in direct if self.riders[b].part in (lower, PARENTS[lower])}

    def _seat_aims(self, direct: set[int]) -> None:
        """Controls that a bone aims at, and would otherwise leave behind."""
        for bone in direct:
            part = self.riders[bone].part
            for link in self.links(bone):
                aims = link.kind in _AIMS and link.influence and link.target >= 0
                if aims and self.is_control(link.target) and self.part_of(link.target) != part:
                    self._follow(link.target, part, self._stance[link.target])

    def _seat_unturned(self, upstream: list[int]) -> None:
        """A bone that inherits no rotation would stay behind, and take with it those connected to it."""
        for bone in upstream:
            if self._armature.has("own_rotation", bone) and self.is_control(bone) and self.part_of(bone) >= 0:
                self.riders.setdefault(bone, Rider(self.part_of(bone), self._stance[bone]))

    def seat(self, parts: dict[int, int]) -> None:
        """`parts` gives the mapped bone of each part that is to move."""
        if self.is_rigify:
            self._seat_rigify_spine()
        for part, bone in parts.items():
            self.riders.pop(bone, None)
            self.tweaks.update(self._follow(bone, part, self._stance[bone]))
        direct, upstream = set(self.riders), sorted(self._armature.upstream(parts.values()))
        for part, bone in parts.items():
            if not self.is_control(bone) and part != ROOT:
                self._seat_twins(bone, part, np.array(upstream))
        self._seat_carrier()
        self._seat_ik_chains(upstream, direct)
        self._seat_aims(direct)
        self._seat_twists()
        self._seat_loose_bones()
        self._seat_unturned(upstream)
        self._note_strays(list(parts.values()))


@lru_cache(RIGS_KEPT)
def find_controls(physique: Physique, phalanges: tuple[int, ...]) -> Controls:
    """`phalanges` are those to move, counted through `physique.fingers`."""
    parts = {ROOT: physique.bones["root"]} if "root" in physique.bones else {}
    parts |= physique.joint_bones
    parts |= {FIRST_FINGER + n: int(bone) for n in phalanges if (bone := physique.fingers.flat[n]) >= 0}
    controls = _Seating(physique)
    controls.seat(parts)
    return controls
