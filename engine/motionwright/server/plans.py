"""The steps of a plan, between their messages and the engine's blocks."""

from typing import Any, cast

from ..directing.blocks import Block
from ..wire import plans as wire
from ..words.steps import Layer


def blocks_of(steps: list[wire.Step]) -> list[Block]:
    blocks = []
    for step in steps:
        fields: dict[str, Any] = {
            name: value for name, value in step.items() if name in wire.Step.__annotations__
        }
        fields["layers"] = tuple(
            Layer(layer["prompt"], tuple(layer["parts"]), layer["count"]) for layer in step["layers"]
        )
        fields["notes"] = tuple(step["notes"])
        blocks.append(Block(**fields))
    return blocks


def step_message(block: Block) -> wire.Step:
    fields = {name: getattr(block, name) for name in wire.Step.__annotations__}
    fields["layers"] = [
        wire.Layer(prompt=layer.prompt, parts=list(layer.parts), count=layer.count) for layer in block.layers
    ]
    fields["notes"] = list(block.notes)
    return cast(wire.Step, fields)
