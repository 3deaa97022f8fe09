"""One block of the motion transformer: attention over the tokens of all its streams, then an MLP for each.

A stream is one modality's weights. The tokens between blocks are always float32; a stream's weights may be
bfloat16, and its inputs are cast to match.
"""

from typing import NamedTuple

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

MODULATION_ROWS = 6
"""A shift, a scale and a gate for the attention, and the same three for the MLP."""

_RMS_EPSILON = 1e-6
"""Keeps a token of zeros, such as padding, from dividing by zero."""

Tokens = Float[Tensor, "b n width"]
Heads = Float[Tensor, "b heads n head_width"]
Modulation = Float[Tensor, "rows b 1 width"]


def rms_norm(x: Tensor) -> Tensor:
    """`x` scaled so that its last axis has a root mean square of one."""
    return F.rms_norm(x, x.shape[-1:], eps=_RMS_EPSILON)


class Rotary(NamedTuple):
    """Rotary positions, which turn channel i of a head together with the channel half a head further on."""

    cos: Float[Tensor, "n head_width"]
    signed_sin: Float[Tensor, "n head_width"]

    def first(self, count: int) -> "Rotary":
        """The positions of the first `count` tokens."""
        return Rotary(self.cos[:count], self.signed_sin[:count])

    def apply(self, heads: Heads) -> Heads:
        """Queries or keys, turned by their tokens' positions."""
        partners = heads.roll(heads.shape[-1] // 2, -1)
        return torch.addcmul(heads * self.cos, partners, self.signed_sin)


def _attend(queries: Heads, keys: Heads, values: Heads, visible: Bool[Tensor, "b 1 #n n"]) -> Heads:
    """softmax(q k' / sqrt(d)) v."""
    is_bfloat16_cpu = values.device.type == "cpu" and values.dtype == torch.bfloat16
    if not is_bfloat16_cpu or torch.is_autocast_enabled("cpu"):
        return F.scaled_dot_product_attention(
            queries.to(values.dtype), keys.to(values.dtype), values, visible
        )

    # Plain products beat the fused kernel here. The scores stay float32: rounded, they would shake the body.
    scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
    if not visible.all():
        scores += torch.where(visible, 0, -torch.inf)
    return scores.softmax(-1).to(values.dtype) @ values


class BlockStream(nn.Module):
    """One modality's weights in a block: attention projections and a SwiGLU, both modulated by the flow time."""

    def __init__(self, width: int, hidden: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.drop = nn.Dropout(dropout)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        self.up = nn.Linear(width, 2 * hidden, bias=False)
        self.down = nn.Linear(hidden, width, bias=False)
        self.modulation = nn.Parameter(torch.zeros(MODULATION_ROWS, 1, 1, width))
        self.sharpness = nn.Parameter(torch.ones(heads, 1, 1))
        # A new block passes its tokens on unchanged.
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.down.weight)

    def cast(self, dtype: torch.dtype) -> None:
        """Keep the four large matrices in `dtype`."""
        for layer in (self.qkv, self.out, self.up, self.down):
            layer.to(dtype)

    def _modulated(self, tokens: Tokens, shift: Tensor, scale: Tensor) -> Tokens:
        """shift + rms(tokens) (1 + scale), in the weights' number type."""
        return torch.addcmul(shift, rms_norm(tokens), 1 + scale).to(self.qkv.weight.dtype)

    def project(self, tokens: Tokens, modulation: Modulation) -> tuple[Heads, Heads, Heads]:
        """Queries, keys and values."""
        shift, scale = modulation[:2] + self.modulation[:2]
        packed = self.qkv(self._modulated(tokens, shift, scale))
        queries, keys, values = packed.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        return rms_norm(queries.float()) * self.sharpness, rms_norm(keys.float()), values

    def update(self, tokens: Tokens, attended: Tokens, modulation: Modulation) -> Tokens:
        """The tokens with what they attended to added, and then the MLP's output."""
        attention_gate, shift, scale, mlp_gate = modulation[2:] + self.modulation[2:]
        tokens = torch.addcmul(tokens, 1 + attention_gate, self.drop(self.out(attended)))
        gate, value = self.up(self._modulated(tokens, shift, scale)).chunk(2, -1)
        mlp_output = self.down(F.silu(gate) * value)
        return torch.addcmul(tokens, 1 + mlp_gate, self.drop(mlp_output))


class TransformerBlock(nn.Module):
    def __init__(self, streams: list[BlockStream]) -> None:
        super().__init__()
        self.streams = nn.ModuleList(streams)

    def forward(
        self, groups: list[Tokens], modulation: Modulation, rotary: Rotary, visible: Bool[Tensor, "b 1 #n n"]
    ) -> list[Tokens]:
        """The new tokens of each stream. `groups` holds those of each, and all attend to one another."""
        streams: list[BlockStream] = list(self.streams)  # type: ignore[arg-type]
        projections = [
            stream.project(tokens, modulation) for stream, tokens in zip(streams, groups, strict=True)
        ]
        queries, keys, values = (_joined(parts) for parts in zip(*projections, strict=True))
        attended = _attend(rotary.apply(queries), rotary.apply(keys), values, visible)
        attended = attended.transpose(1, 2).flatten(2)
        attended_by_group = attended.split([tokens.shape[1] for tokens in groups], 1)
        return [
            stream.update(tokens, group_attended, modulation)
            for stream, tokens, group_attended in zip(streams, groups, attended_by_group, strict=True)
        ]


def _joined(parts: tuple[Heads, ...]) -> Heads:
    """The tokens of all streams in a row. Those of a lone stream are not copied."""
    return parts[0] if len(parts) == 1 else torch.cat(parts, 2)
