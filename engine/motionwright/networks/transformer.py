"""The motion transformer: text and frame tokens under one attention (MotionSpaceFlow's RA-MMDiT).

The residual stream is always float32. Block weights may be bfloat16; their inputs are cast to match.
"""

from dataclasses import dataclass

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

_TIME_FEATURES = 128


@dataclass(frozen=True)
class TransformerConfig:
    features: int
    hints: int = 0
    width: int = 384
    hidden: int = 768
    heads: int = 6
    dual: int = 2
    """Blocks in which text and motion keep their own weights."""
    single: int = 8
    """Blocks in which they share them."""
    text_width: int = 384
    causal: bool = False
    """Frames read only the text and earlier frames, and text reads no frames."""
    dropout: float = 0.0


def _rms(x: Tensor) -> Tensor:
    return F.rms_norm(x, x.shape[-1:], eps=1e-6)


def _attend(q: Tensor, k: Tensor, v: Tensor, visible: Tensor) -> Tensor:
    """On a bfloat16 CPU, plain products beat the fused kernel. Scores rounded to bfloat16 would shake the body."""
    if v.device.type != "cpu" or v.dtype != torch.bfloat16 or v.requires_grad:
        return F.scaled_dot_product_attention(q.to(v.dtype), k.to(v.dtype), v, visible)
    scores = (q * q.shape[-1] ** -0.5) @ k.mT
    if not visible.all():
        scores += torch.where(visible, 0, -torch.inf)
    return scores.softmax(-1).to(v.dtype) @ v


class Stream(nn.Module):
    """One modality's weights in a block: attention projections and a SwiGLU, both modulated by time."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.heads, self.drop = config.heads, nn.Dropout(config.dropout)
        self.qkv = nn.Linear(config.width, 3 * config.width, bias=False)
        self.out = nn.Linear(config.width, config.width, bias=False)
        self.up = nn.Linear(config.width, 2 * config.hidden, bias=False)
        self.down = nn.Linear(config.hidden, config.width, bias=False)
        self.modulation = nn.Parameter(torch.zeros(6, 1, 1, config.width))
        self.sharpness = nn.Parameter(torch.ones(config.heads, 1, 1))
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.down.weight)

    def _modulated(self, x: Tensor, shift: Tensor, scale: Tensor) -> Tensor:
        return torch.addcmul(shift, _rms(x), 1 + scale).to(self.qkv.weight.dtype)

    def project(self, x: Float[Tensor, "b n width"], modulation: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values, each (b, heads, n, head width)."""
        shift, scale = modulation[:2] + self.modulation[:2]
        packed = self.qkv(self._modulated(x, shift, scale))
        q, k, v = packed.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        return _rms(q.float()) * self.sharpness, _rms(k.float()), v

    def update(self, x: Tensor, attended: Tensor, modulation: Tensor) -> Float[Tensor, "b n width"]:
        attention_gate, shift, scale, mlp_gate = modulation[2:] + self.modulation[2:]
        x = torch.addcmul(x, 1 + attention_gate, self.drop(self.out(attended)))
        gate, value = self.up(self._modulated(x, shift, scale)).chunk(2, -1)
        return torch.addcmul(x, 1 + mlp_gate, self.drop(self.down(F.silu(gate) * value)))


class Block(nn.Module):
    def __init__(self, streams: int, config: TransformerConfig) -> None:
        super().__init__()
        self.streams = nn.ModuleList(Stream(config) for _ in range(streams))

    def forward(
        self, xs: list[Tensor], modulation: Tensor, cos: Tensor, sin: Tensor, visible: Tensor
    ) -> list[Tensor]:
        streams: list[Stream] = list(self.streams)  # type: ignore[arg-type]
        projected = [stream.project(x, modulation) for stream, x in zip(streams, xs, strict=True)]
        q, k, v = projected[0] if len(xs) == 1 else (torch.cat(p, 2) for p in zip(*projected, strict=True))
        q, k = (torch.addcmul(u * cos, u.roll(u.shape[-1] // 2, -1), sin) for u in (q, k))
        attended = _attend(q, k, v, visible).transpose(1, 2).flatten(2)
        parts = attended.split([x.shape[1] for x in xs], 1)
        return [s.update(x, part, modulation) for s, x, part in zip(streams, xs, parts, strict=True)]


class MotionTransformer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.motion_in = nn.Linear(config.features + config.hints + 2, width)
        self.text_in = nn.Linear(config.text_width, width)
        self.time_in = nn.Linear(_TIME_FEATURES, width)
        self.sentence_in = nn.Linear(config.text_width, width)
        self.mix = nn.Linear(width, width)
        self.modulate = nn.Linear(width, 8 * width)
        self.refiner = Block(1, config)
        self.dual = nn.ModuleList(Block(2, config) for _ in range(config.dual))
        self.single = nn.ModuleList(Block(1, config) for _ in range(config.single))
        self.motion_out = nn.Linear(width, config.features)
        for layer in (self.modulate, self.motion_out):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def _modulation(self, t: Tensor, text: Tensor, text_mask: Tensor) -> Float[Tensor, "8 b 1 width"]:
        """Six rows for the blocks and two for the output, from the flow time and the pooled sentence."""
        angle = t[:, None] * torch.logspace(0, 2.5, _TIME_FEATURES // 2, device=t.device)
        time = self.time_in(torch.cat([angle.cos(), angle.sin()], -1))
        sentence = self.sentence_in(_rms((text * text_mask[..., None]).sum(1)))
        rows = self.modulate(F.silu(self.mix(F.silu(time + sentence))))
        return rows.float().unflatten(-1, (8, 1, -1)).transpose(0, 1).contiguous()

    def _rotary(self, index: Tensor, words: int) -> tuple[Tensor, Tensor]:
        """Rotary positions for all tokens. Every word sits at position 0."""
        rates = torch.logspace(0, -3, self.config.width // self.config.heads // 2, device=index.device)
        angle = F.pad(index, (words, 0))[:, None] * rates
        return angle.cos().repeat(1, 2), torch.cat([-angle.sin(), angle.sin()], -1)

    def forward(
        self,
        x: Float[Tensor, "b frames features_and_hints"],
        t: Float[Tensor, " b"],
        text: Float[Tensor, "b words text_width"],
        text_mask: Bool[Tensor, "b words"],
        lengths: Int[Tensor, " b"],
    ) -> Float[Tensor, "b frames features"]:
        """Frames past a clip's length are padding: nothing reads them."""
        index, count, lengths = torch.arange(x.shape[1], device=x.device), text.shape[1], lengths[:, None]
        modulation, (out_shift, out_scale) = self._modulation(t, text, text_mask).split([6, 2])
        clock = torch.stack([2 * index / lengths - 1, (lengths / 100 - 1).expand(-1, x.shape[1])], -1)
        motion, words = self.motion_in(torch.cat([x, clock], -1)).float(), self.text_in(_rms(text)).float()

        cos, sin = self._rotary(index, count)
        visible = torch.cat([text_mask, index < lengths], 1)[:, None, None]
        if self.config.causal:
            order = F.pad(index, (count, 0), value=-1)
            visible = visible & (order <= order[:, None])

        (words,) = self.refiner([words], modulation, cos[:count], sin[:count], text_mask[:, None, None])
        for block in self.dual:
            words, motion = block([words, motion], modulation, cos, sin, visible)
        tokens = torch.cat([words, motion], 1)
        for block in self.single:
            (tokens,) = block([tokens], modulation, cos, sin, visible)
        with torch.autocast(x.device.type, enabled=False):
            return self.motion_out(torch.addcmul(out_shift, _rms(tokens[:, count:]), 1 + out_scale))
