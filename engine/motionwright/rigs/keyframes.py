"""From a motion to the keys that play it on one character."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from ..body.motion import Motion
from ..wire.rig import CurveChannel, Curves, Keying, RootMotion
from .armature import Armature
from .channels import Channel
from .character import Character
from .samples import Samples


@dataclass(frozen=True)
class KeyingOptions:
    root_motion: RootMotion = "hips"
    relax_hands: bool = False
    tolerance: float | None = None

    @classmethod
    def from_message(cls, keying: Keying) -> Self:
        return cls(
            root_motion=keying.get("root_motion", "hips"),
            relax_hands=keying.get("relax_hands", False),
            tolerance=keying.get("tolerance"),
        )


DEFAULT_KEYING = KeyingOptions()


@dataclass(frozen=True, eq=False)
class Keyframes:
    armature: Armature
    channels: list[Channel]
    frames: int
    cyclic: bool = False
    notes: tuple[str, ...] = ()

    def to_message(self) -> Curves:
        channels = [
            CurveChannel(
                bone=self.armature.names[channel.bone] if channel.bone >= 0 else None,
                path=channel.path,
                values=channel.values,
                times=channel.times,
                slopes=channel.slopes,
            )
            for channel in self.channels
        ]
        return Curves(channels=channels, frames=self.frames, cyclic=self.cyclic, notes=list(self.notes))


def _keyframes(character: Character, curves: Curves) -> Keyframes:
    bones = character.armature.indices
    channels = [
        Channel(bones[c["bone"]] if c["bone"] else -1, c["path"], c["values"], c["times"], c["slopes"])
        for c in curves["channels"]
    ]
    return Keyframes(character.armature, channels, curves["frames"], curves["cyclic"], tuple(curves["notes"]))


def key_motion(character: Character, motion: Motion, options: KeyingOptions = DEFAULT_KEYING) -> Keyframes:
    hands = getattr(motion, "hands", None)
    curves = character.curves(
        motion, options.root_motion, options.relax_hands, options.tolerance, hands=hands
    )
    return _keyframes(character, curves)  # type: ignore[arg-type]


def key_changes(
    character: Character, motion: Motion, over: Samples, joints: Collection[int] | None = None
) -> Keyframes:
    return _keyframes(character, character.curves(motion, joints=joints, over=over))  # type: ignore[arg-type]
