"""Muon (Jordan and others, 2024) for convolutions. Torch's own takes only matrices whose rows have one scale."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9


class RelativeMuon(torch.optim.Optimizer):
    """Moves each filter by about `lr` times its own length, so it needs no normalization layers."""

    def __init__(self, weights: Iterable[Any], lr: float, dtype: torch.dtype) -> None:
        super().__init__(weights, {"lr": lr})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                state = self.state[weight]
                if not state:
                    lengths = torch.linalg.vector_norm(weight, dim=(1, 2, 3), keepdim=True)
                    state |= {"momentum": torch.zeros_like(weight), "lengths": lengths}
                ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
                direction = self._orthogonal((ahead * state["lengths"]).flatten(1))
                rows, columns = direction.shape
                rate = group["lr"] * max(rows / columns, 1) ** 0.5
                weight.addcmul_(direction.reshape(weight.shape), state["lengths"], value=-rate)

    def _orthogonal(self, matrix: Tensor) -> Tensor:
        """With all its singular values near 1, by the Newton-Schulz iteration."""
        if matrix.shape[0] > matrix.shape[1]:
            return self._orthogonal(matrix.T).T
        x = (matrix / (matrix.norm() + 1e-12)).to(self.dtype).contiguous()
        for _ in range(4):
            gram = x @ x.T
            x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
        return x
