"""Replaying the transformer as a CUDA graph: launching its kernels one by one takes longer than running them."""

from collections.abc import Callable
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional as F

from .transformer import MotionTransformer

_FRAME_BUCKET, _WORD_BUCKET, _GRAPHS_KEPT = 32, 32, 16


class GraphedTransformer:
    """Called like the transformer. Inputs are padded so that a few graphs serve every clip."""

    def __init__(self, network: MotionTransformer) -> None:
        self.network, self.pool, self.stream = network, torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        self._replay_for = lru_cache(_GRAPHS_KEPT)(self._capture)

    def _capture(self, *layouts: tuple[torch.Size, torch.dtype]) -> Callable[[list[Tensor]], Tensor]:
        device = self.network.motion_in.weight.device
        slots = [torch.ones(shape, dtype=dtype, device=device) for shape, dtype in layouts]
        graph = torch.cuda.CUDAGraph()
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            self.network(*slots)  # cuBLAS allocates its workspace on first use, which capture forbids
        with torch.cuda.graph(graph, self.pool, self.stream):
            output = self.network(*slots)

        def replay(inputs: list[Tensor]) -> Tensor:
            for slot, value in zip(slots, inputs, strict=True):
                slot.copy_(value)
            graph.replay()
            return output

        return replay

    def __call__(self, x: Tensor, t: Tensor, text: Tensor, text_mask: Tensor, lengths: Tensor) -> Tensor:
        frames, words = -x.shape[1] % _FRAME_BUCKET, -text.shape[1] % _WORD_BUCKET
        inputs = [
            F.pad(x, (0, 0, 0, frames)),
            t,
            F.pad(text, (0, 0, 0, words)),
            F.pad(text_mask, (0, words)),
            lengths,
        ]
        replay = self._replay_for(*((value.shape, value.dtype) for value in inputs))
        return replay(inputs)[:, : x.shape[1]].clone()
