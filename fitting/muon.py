"""Muon (Jordan et al. 2024): momentum, made orthogonal. PyTorch's is in bfloat16, which most CPUs lack."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.95, 0.15
# A step is then as large as one of Adam's (Liu et al. 2025).
_STEP = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                matrix.mul_(1 - group["lr"] * _DECAY)
                size = group["lr"] * _STEP * max(matrix.shape) ** 0.5
                matrix.sub_(_orthogonal(matrix.grad.lerp(momentum, _MOMENTUM)), alpha=size)


def _orthogonal(matrix: Tensor) -> Tensor:
    """By five steps of Newton-Schulz."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix
