"""What the processes of one training do together. With a single process, that is nothing."""

import torch
from torch import Tensor, distributed, nn


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def own() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def leads() -> bool:
    """One process alone writes files."""
    return own() == 0


def add_up(values: Tensor) -> Tensor:
    if count() > 1:
        distributed.all_reduce(values)
    return values


def follow_leader(*tensors: Tensor) -> None:
    for values in tensors if count() > 1 else ():
        distributed.broadcast(values, 0)


def add_up_gradients(network: nn.Module) -> None:
    """In one message. A weight with no gradient counts as zero, which Adam leaves in place."""
    if count() == 1:
        return
    weights = list(network.parameters())
    own = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
    total = add_up(torch.cat([gradient.ravel() for gradient in own]))
    for weight, gradient in zip(weights, total.split([w.numel() for w in weights]), strict=True):
        weight.grad = gradient.view_as(weight)
