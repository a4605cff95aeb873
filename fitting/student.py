"""The reader's network in PyTorch, and its export as the whole numbers that `network.py` runs on."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from aspectmodels.aspects.default import evidence
from aspectmodels.text import vectors
from aspectmodels.text.reading.network import EXACT, FIRST_REACHES, LIMIT, SECOND_REACHES, UNIT
from aspectmodels.text.reading.reader import TAGS
from aspectmodels.text.reading.roles import Role
from aspectmodels.text.reading.words import TRAIT_ROWS

WIDTH, HIDDEN = 96, 192
# Rows of zeros between texts, so that none sees the next.
PADDING = max(*FIRST_REACHES, *SECOND_REACHES)
_BOUND = LIMIT / UNIT


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.traits = nn.Embedding(TRAIT_ROWS, WIDTH)
        self.hidden, self.word = nn.Linear(vectors.WIDTH, HIDDEN), nn.Linear(HIDDEN, WIDTH)
        self.first = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in FIRST_REACHES)
        self.first_scores = nn.Linear(WIDTH, len(Role) + len(TAGS))
        self.evidence = nn.Linear(evidence.WIDTH, WIDTH)
        self.second = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in SECOND_REACHES)
        self.second_scores = nn.Linear(WIDTH, len(Role))
        nn.init.normal_(self.traits.weight, std=0.05)

    def embed(self, word_vectors: Tensor, traits: Tensor) -> Tensor:
        hidden = self.hidden(word_vectors / UNIT).clamp(0, _BOUND)
        return (self.word(hidden) + self.traits(traits).sum(1)).clamp(-_BOUND, _BOUND)

    def read(self, words: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """`real` is 0 in the padding."""
        states = _convolve(words, real, self.first, FIRST_REACHES)
        return states, self.first_scores(states)

    def read_again(self, states: Tensor, real: Tensor, given: Tensor) -> Tensor:
        informed = (states + self.evidence(given)).clamp(-_BOUND, _BOUND)
        return self.second_scores(_convolve(informed, real, self.second, SECOND_REACHES))

    def whole_numbers(self) -> dict[str, NDArray[np.generic]]:
        found = {"traits": (self.traits.weight.detach() * UNIT).round().short().numpy()}
        for name, layer in self.named_modules():
            if isinstance(layer, nn.Linear):
                weights = layer.weight.detach().T
                # Rounding adds up to a half to each weight.
                scale = weights.abs().sum(0).clamp(min=1e-6) / (EXACT / LIMIT - len(weights))
                found[f"{name}.weights"] = (weights / scale).round().short().numpy()
                found[f"{name}.scale"] = scale.numpy()
                found[f"{name}.bias"] = (layer.bias.detach() * UNIT).numpy()
        return found


def _convolve(states: Tensor, real: Tensor, layers: nn.ModuleList, reaches: tuple[int, ...]) -> Tensor:
    for layer, reach in zip(layers, reaches, strict=True):
        states = states * real
        windows = torch.cat([states.roll(reach, 0), states, states.roll(-reach, 0)], 1)
        states = (states + functional.relu(layer(windows))).clamp(max=_BOUND)
    return states
