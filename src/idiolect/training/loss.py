"""The soft margin loss of Zhu & Jurgens, on the cosines of pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor
from torch.nn.functional import softplus

if TYPE_CHECKING:
    from idiolect.methods.schemas import Margins


def _violations(cosines: Tensor, same: Tensor, settings: Margins) -> Tensor:
    beyond_margin = torch.where(
        same, settings["same_margin"] - cosines, cosines - settings["different_margin"]
    )
    return settings["alpha"] * beyond_margin


def class_weights(same: Tensor) -> Tensor:
    """Weights that turn a sum over the batch into one mean for each class that it has."""
    return 1 / torch.where(same, same.sum(), (~same).sum())


def pairwise_loss(cosines: Tensor, same: Tensor, weights: Tensor, settings: Margins) -> Tensor:
    """With the whole batch's weights, the losses of its parts add up to the batch's."""
    return (weights * softplus(_violations(cosines, same, settings))).sum()


def batch_loss(cosines: Tensor, same: Tensor, settings: Margins) -> Tensor:
    """Each class's softplus of a log-sum-exp, which is `log(1 + Σ exp)` and so 0 with no pairs."""
    violations = _violations(cosines, same, settings)
    by_class = violations.masked_fill(torch.stack([~same, same]), -torch.inf)
    return torch.cat([by_class, by_class.new_zeros(2, 1)], dim=1).logsumexp(dim=1).sum()
