"""The gradient of one batch of pairs, accumulated over micro-batches."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from idiolect.models.embedder import Embedder
from idiolect.seeds import derive_seed
from idiolect.text.tokens import Batch
from idiolect.training.loss import batch_loss, class_weights, pairwise_loss

if TYPE_CHECKING:
    from idiolect.settings import Margins


def accumulate(
    encoder: Embedder,
    batch: Batch,
    same_author: NDArray[np.bool_],
    settings: Margins,
    seed: int,
    scale: Callable[[Tensor], Tensor] = lambda loss: loss,
) -> Tensor:
    """Add the batch's gradient to the encoder's, and return its loss.

    Rows 2i and 2i + 1 of `batch` are pair i.
    """
    order = np.argsort(batch.lengths.reshape(-1, 2).max(axis=1), kind="stable")
    same = torch.from_numpy(same_author[order]).to(encoder.device.kind, non_blocking=True)
    size = settings["micro_batch_pairs"]
    parts = [slice(start, start + size) for start in range(0, len(order), size)]

    def cosines(part: slice) -> Tensor:
        # Dropout is seeded by position, so a second pass or a resumed job draws the same.
        torch.manual_seed(derive_seed(seed, part.start))
        rows = (2 * order[part, None] + np.arange(2)).ravel()
        vectors: Tensor = encoder(batch.take(rows))
        return (vectors[0::2] * vectors[1::2]).sum(dim=-1)

    if settings["loss"] == "pairwise":
        weights, losses = class_weights(same), []
        for part in parts:
            loss = pairwise_loss(cosines(part), same[part], weights[part], settings)
            scale(loss).backward()
            losses.append(loss.detach())
        return torch.stack(losses).sum()

    # This loss ties all pairs together: a first pass finds how much each cosine matters.
    with torch.no_grad():
        everything = torch.cat([cosines(part) for part in parts])
    loss = batch_loss(everything.requires_grad_(), same, settings)
    (slopes,) = torch.autograd.grad(loss, everything)
    for part in parts:
        scale((slopes[part] * cosines(part)).sum()).backward()
    return loss.detach()
