"""The motion transformer: text and frame tokens under one attention (MotionSpaceFlow's RA-MMDiT).

The names of its layers are the keys of every stored checkpoint.
"""

from dataclasses import dataclass

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from ..errors import InputError
from .transformer_block import MODULATION_ROWS, BlockStream, Modulation, Rotary, TransformerBlock, rms_norm

MAX_BLOCKS = 256
"""Far more than any model has. A checkpoint states its own depth, and building millions would never end."""

_TIME_FEATURES = 128
"""The flow time enters as the cosines and sines of half this many frequencies."""

_TIME_DECADES = 2.5
"""Those frequencies run from 1 to 10^2.5 radians over the whole flow."""

_ROTARY_DECADES = 3
"""Rotary positions turn by 1 to 10^-3 radians a frame."""

_CLOCK_FEATURES = 2
"""Each frame is told where it lies in its clip, and how long the clip is."""

_CLOCK_FRAMES = 100
"""The length is given relative to this many frames, which puts usual clips between -1 and 1."""

_OUTPUT_ROWS = 2
"""A shift and a scale for the last layer, after the blocks' rows of the modulation."""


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

    def __post_init__(self) -> None:
        if max(self.dual, self.single) > MAX_BLOCKS:
            raise InputError(f"A model may have up to {MAX_BLOCKS} blocks of each kind.")


def _block(config: TransformerConfig, streams: int) -> TransformerBlock:
    return TransformerBlock(
        [BlockStream(config.width, config.hidden, config.heads, config.dropout) for _ in range(streams)]
    )


class MotionTransformer(nn.Module):
    time_frequencies: Tensor
    rotary_rates: Tensor

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.motion_in = nn.Linear(config.features + config.hints + _CLOCK_FEATURES, width)
        self.text_in = nn.Linear(config.text_width, width)
        self.time_in = nn.Linear(_TIME_FEATURES, width)
        self.sentence_in = nn.Linear(config.text_width, width)
        self.mix = nn.Linear(width, width)
        self.modulate = nn.Linear(width, (MODULATION_ROWS + _OUTPUT_ROWS) * width)
        self.refiner = _block(config, streams=1)
        self.dual = nn.ModuleList(_block(config, streams=2) for _ in range(config.dual))
        self.single = nn.ModuleList(_block(config, streams=1) for _ in range(config.single))
        self.motion_out = nn.Linear(width, config.features)
        for layer in (self.modulate, self.motion_out):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

        # Made on the processor, because Apple's GPU has no `logspace`. They move with the network.
        time_frequencies = torch.logspace(0, _TIME_DECADES, _TIME_FEATURES // 2, device="cpu")
        rotary_rates = torch.logspace(0, -_ROTARY_DECADES, width // config.heads // 2, device="cpu")
        self.register_buffer("time_frequencies", time_frequencies, persistent=False)
        self.register_buffer("rotary_rates", rotary_rates, persistent=False)

    def cast_blocks(self, dtype: torch.dtype) -> None:
        """Keep the blocks' matrices, where nearly all the time goes, in `dtype`. The rest stays float32."""
        for module in self.modules():
            if isinstance(module, BlockStream):
                module.cast(dtype)

    def _modulation(self, t: Tensor, text: Tensor, text_mask: Tensor) -> Modulation:
        """The blocks' rows and then the output's, from the flow time and the pooled sentence."""
        angles = t[:, None] * self.time_frequencies
        time = self.time_in(torch.cat([angles.cos(), angles.sin()], -1))
        pooled = (text * text_mask[..., None]).sum(1)
        sentence = self.sentence_in(rms_norm(pooled))
        rows = self.modulate(F.silu(self.mix(F.silu(time + sentence))))
        rows = rows.float().unflatten(-1, (MODULATION_ROWS + _OUTPUT_ROWS, 1, -1))
        return rows.transpose(0, 1).contiguous()

    def _rotary(self, frames: Int[Tensor, " frames"], word_count: int) -> Rotary:
        """The positions of the words, which all sit at 0, and then of the frames."""
        positions = F.pad(frames, (word_count, 0))
        angles = positions[:, None] * self.rotary_rates
        return Rotary(angles.cos().repeat(1, 2), torch.cat([-angles.sin(), angles.sin()], -1))

    def _visible(
        self, frames: Int[Tensor, " frames"], text_mask: Tensor, lengths: Int[Tensor, " b"]
    ) -> Bool[Tensor, "b 1 #n n"]:
        """Which tokens each token may attend to."""
        is_real_frame = frames < lengths[:, None]
        visible = torch.cat([text_mask, is_real_frame], 1)[:, None, None]
        if not self.config.causal:
            return visible
        order = F.pad(frames, (text_mask.shape[1], 0), value=-1)
        return visible & (order <= order[:, None])

    def forward(
        self,
        x: Float[Tensor, "b frames features_and_hints"],
        t: Float[Tensor, " b"],
        text: Float[Tensor, "b words text_width"],
        text_mask: Bool[Tensor, "b words"],
        lengths: Int[Tensor, " b"],
    ) -> Float[Tensor, "b frames features"]:
        """The network's output for each frame. Frames past a clip's length are padding: nothing reads them."""
        frames = torch.arange(x.shape[1], device=x.device)
        word_count = text.shape[1]
        modulation, output_rows = self._modulation(t, text, text_mask).split([MODULATION_ROWS, _OUTPUT_ROWS])
        rotary = self._rotary(frames, word_count)
        visible = self._visible(frames, text_mask, lengths)

        motion = self.motion_in(torch.cat([x, _clock(frames, lengths)], -1)).float()
        words = self.text_in(rms_norm(text)).float()
        (words,) = self.refiner([words], modulation, rotary.first(word_count), text_mask[:, None, None])
        for block in self.dual:
            words, motion = block([words, motion], modulation, rotary, visible)
        tokens = torch.cat([words, motion], 1)
        for block in self.single:
            (tokens,) = block([tokens], modulation, rotary, visible)

        shift, scale = output_rows
        with torch.autocast(
            x.device.type, enabled=False
        ):  # An output rounded to bfloat16 would shake the body.
            return self.motion_out(torch.addcmul(shift, rms_norm(tokens[:, word_count:]), 1 + scale))


def _clock(frames: Int[Tensor, " frames"], lengths: Int[Tensor, " b"]) -> Float[Tensor, "b frames 2"]:
    """Each frame's place in its clip, from -1 to 1, and the clip's length."""
    place = 2 * frames / lengths[:, None] - 1
    length = lengths[:, None] / _CLOCK_FRAMES - 1
    return torch.stack([place, length.expand_as(place)], -1)
