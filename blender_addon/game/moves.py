"""The set as the scene stores it."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)

from ..engine.bundle import wire
from ..stored_settings import MAX_SEED, Versioned

KINDS = (
    (
        "one-off",
        "One-off",
        "Trimmed, and from the idle above it back to that idle, unless it ends down",
        "PLAY",
        0,
    ),
    ("idle", "Idle", "A loop that stands. The moves below it start and end on its first frame", "USER", 1),
    ("gait", "Gait", "Eight loops that a game can blend, one for each direction", "EMPTY_ARROWS", 2),
    ("loop", "Loop", "One cycle, such as a swim, a ladder or a circle", "FILE_REFRESH", 3),
    ("clip", "Plain Clip", "Just what Generate makes", "ACTION", 4),
)
"""Their numbers are what a .blend stores."""

_TYPED_DECIMALS = 6
"""Blender stores 2.4 as 2.4000000954."""


def speed_property() -> object:
    return FloatProperty(
        name="Speed (m/s)",
        description="Exactly how fast it travels. At 0 the gait keeps its own",
        min=0,
        soft_max=8,
    )


def seed_property() -> object:
    return IntProperty(name="Seed", description="Each seed gives another take", min=0, max=MAX_SEED)


class MoveRow(bpy.types.PropertyGroup):
    prompt: StringProperty(name="Prompt", description="What the character does")
    kind: EnumProperty(name="Kind", description="What is made of the prompt", items=KINDS)
    clip_name: StringProperty(name="Name", description="Of its actions. Left empty, it is the prompt")
    speed: speed_property()
    seconds: FloatProperty(name="Seconds", description="The length; 0 suits the prompt", min=0, soft_max=30)
    seed: seed_property()
    mirror: BoolProperty(name="Mirror", description="Exchange left and right")
    joins: BoolProperty(
        name="With Joins", description="Also make a gait's starts and stops, or an idle's turns", default=True
    )
    prop: StringProperty(
        name="Prop",
        description="An object that was added as a prop, held throughout. Left empty, what the idle above holds",
    )

    @property
    def label(self) -> str:
        return self.clip_name.strip() or self.prompt.strip()

    def to_message(self, metres_per_unit: float = 1.0) -> wire.game.Move:
        speed = round(self.speed, _TYPED_DECIMALS) / metres_per_unit if self.kind == "gait" else 0
        return wire.game.Move(
            prompt=self.prompt.strip(),
            kind=self.kind,
            name=self.clip_name.strip(),
            speed=speed or None,
            seconds=round(self.seconds, _TYPED_DECIMALS) or None,
            seed=self.seed,
            mirror=self.mirror,
            joins=self.joins,
            prop=self.prop,
        )

    def fill_from(self, move: wire.game.Move) -> None:
        self.prompt = move["prompt"]
        self.kind = move["kind"]
        self.clip_name = move["name"]
        self.speed = move["speed"] or 0
        self.seconds = move["seconds"] or 0
        self.seed = move["seed"]
        self.mirror = move["mirror"]
        self.joins = move["joins"]
        self.prop = move["prop"]


class MoveSetSettings(Versioned, bpy.types.PropertyGroup):
    moves: CollectionProperty(type=MoveRow)
    index: IntProperty(name="Move", description="The move whose settings are shown")

    @property
    def chosen(self) -> MoveRow | None:
        return self.moves[self.index] if 0 <= self.index < len(self.moves) else None

    def typed_moves(self) -> list[MoveRow]:
        """Those with a prompt."""
        self.stamp()
        return [row for row in self.moves if row.prompt.strip()]

    def place_of(self, label: str) -> int:
        """The index of the move of this name. One that the set lacks would go at its end."""
        return next((index for index, row in enumerate(self.moves) if row.label == label), len(self.moves))

    def idle_above(self, label: str) -> str:
        """The name of the nearest idle above a move. It is empty if there is none."""
        above = self.moves[: self.place_of(label)]
        return next((row.label for row in reversed(above) if row.kind == "idle"), "")
