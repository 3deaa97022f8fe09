"""Replaying the transformer as a CUDA graph: launching its kernels one by one takes longer than running them."""

from collections.abc import Callable
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional as F

from .transformer import MotionTransformer

_FRAME_MULTIPLE = 32
"""Clips are padded to a multiple of this many frames, since a graph serves only one shape of input."""

_WORD_MULTIPLE = 32
"""The same for the tokens of prompts. Nearly all prompts fit in one such length."""

_GRAPHS_KEPT = 16
"""Enough for the lengths of one session. Each holds its inputs and output on the card."""

_Layout = tuple[torch.Size, torch.dtype]


class GraphedTransformer:
    """Called like the transformer. Inputs are padded so that a few graphs serve every clip."""

    def __init__(self, network: MotionTransformer) -> None:
        self.network = network
        self._pool = torch.cuda.graph_pool_handle()
        self._stream = torch.cuda.Stream()
        self._replay_for = lru_cache(_GRAPHS_KEPT)(self._capture)

    def _capture(self, *layouts: _Layout) -> Callable[[list[Tensor]], Tensor]:
        """A function that runs the network on inputs of these layouts. Each call overwrites the last output."""
        device = self.network.motion_in.weight.device
        static_inputs = [torch.ones(shape, dtype=dtype, device=device) for shape, dtype in layouts]
        graph = torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            self.network(
                *static_inputs
            )  # cuBLAS allocates its workspace on first use, which capture forbids.
        with torch.cuda.graph(graph, self._pool, self._stream):
            static_output = self.network(*static_inputs)

        def replay(inputs: list[Tensor]) -> Tensor:
            for static_input, value in zip(static_inputs, inputs, strict=True):
                static_input.copy_(value)
            graph.replay()
            return static_output

        return replay

    def __call__(self, x: Tensor, t: Tensor, text: Tensor, text_mask: Tensor, lengths: Tensor) -> Tensor:
        frame_count = x.shape[1]
        extra_frames = -frame_count % _FRAME_MULTIPLE
        extra_words = -text.shape[1] % _WORD_MULTIPLE
        inputs = [
            F.pad(x, (0, 0, 0, extra_frames)),
            t,
            F.pad(text, (0, 0, 0, extra_words)),
            F.pad(text_mask, (0, extra_words)),
            lengths,
        ]
        replay = self._replay_for(*((value.shape, value.dtype) for value in inputs))
        return replay(inputs)[:, :frame_count].clone()
