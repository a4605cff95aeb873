"""The shipped network in PyTorch, layer for layer as `aspectmodels.network.encoder` runs it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectmodels.network import encoder
from aspectmodels.network.encoder import CONTEXT_BLOCKS, DILATIONS, UNIT, WIDTH, ZERO
from aspectmodels.network.features import FEATURE_ROWS, GAP_ROWS, PLACE_ROWS, Layout
from aspectmodels.network.heads import COLUMNS, HEADS
from aspectmodels.text import vectors

WORD_HIDDEN, BLOCK_HIDDEN, SECOND_HIDDEN = 256, 112, 128
_POOLED = encoder.POOLS[-1].stop
_LOWEST, _HIGHEST = -ZERO / UNIT, (255 - ZERO) / UNIT


class TwoLayers(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.inner, self.outer = nn.Linear(inputs, hidden), nn.Linear(hidden, outputs)
        nn.init.normal_(self.inner.weight, std=1.2 * inputs**-0.5)
        nn.init.normal_(self.outer.weight, std=gain * hidden**-0.5)
        nn.init.zeros_(self.outer.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.outer(functional.hardtanh(self.inner(inputs), 0, 255 / UNIT))


class Trunk(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.word = TwoLayers(3 * vectors.WIDTH, WORD_HIDDEN, WIDTH, 0.5)
        self.features = nn.EmbeddingBag(FEATURE_ROWS + 1 + words, WIDTH, mode="sum")
        self.gaps, self.places = nn.Embedding(GAP_ROWS, WIDTH), nn.Embedding(PLACE_ROWS, WIDTH)
        self.pools = nn.ModuleDict({str(block): nn.Linear(WIDTH, _POOLED) for block in CONTEXT_BLOCKS})
        self.blocks = nn.ModuleList(
            TwoLayers(3 * WIDTH + _POOLED * (block in CONTEXT_BLOCKS), BLOCK_HIDDEN, WIDTH, 0.3)
            for block in range(len(DILATIONS))
        )
        self.heads = nn.Linear(WIDTH, sum(HEADS.values()))
        for table in (self.features, self.gaps, self.places):
            nn.init.normal_(table.weight, std=0.1)
        nn.init.zeros_(self.features.weight[FEATURE_ROWS:])

    def embed(self, pieces: Tensor, features: Tensor) -> Tensor:
        return _clipped(_clipped(self.word(pieces)) + self.features(features))

    def encode(self, words: Tensor, layout: Layout) -> Tensor:
        placed = self.gaps(torch.from_numpy(layout.gap_rows)) + self.places(
            torch.from_numpy(layout.place_rows)
        )
        states = _clipped(words + placed)
        for block, dilation in enumerate(DILATIONS):
            inside = torch.from_numpy(layout.window(dilation) >= 0).float()
            before, after = (
                states.roll(dilation, 0) * inside[:, :1],
                states.roll(-dilation, 0) * inside[:, 2:],
            )
            inputs = [before, states, after]
            if block in CONTEXT_BLOCKS:
                inputs += _pooled(_clipped(self.pools[str(block)](states)), layout)
            states = _clipped(states + _clipped(self.blocks[block](torch.cat(inputs, 1))))
        return states


def second_stage(evidence_width: int) -> TwoLayers:
    """It begins by changing nothing."""
    return TwoLayers(WIDTH + evidence_width, SECOND_HIDDEN, COLUMNS["tags"].start, 0.0)


def _clipped(states: Tensor) -> Tensor:
    return functional.hardtanh(states, _LOWEST, _HIGHEST)


def _pooled(found: Tensor, layout: Layout) -> list[Tensor]:
    """Finding where each maximum lies needs no gradient."""
    text, sentence = torch.from_numpy(layout.text), torch.from_numpy(layout.sentence)
    values = found.detach()
    whole = _running_best(values[:, encoder.WHOLE_TEXT], text)[torch.from_numpy(layout.last)]
    before = _running_best(values[:, encoder.TEXT_BEFORE], text).roll(1, 0)
    up_to = _running_best(values[:, encoder.SENTENCE_UP_TO], sentence)
    onward = (
        len(found) - 1 - _running_best(values[:, encoder.SENTENCE_FROM].flip(0), -sentence.flip(0)).flip(0)
    )
    shown = torch.ones_like(values)
    shown[torch.from_numpy(layout.firsts), encoder.TEXT_BEFORE] = 0
    return [found.gather(0, torch.cat([whole, before, up_to, onward], 1)) * shown]


def _running_best(values: Tensor, segments: Tensor) -> Tensor:
    return (values.T + (256 / UNIT) * segments).contiguous().cummax(1).indices.T
