"""The gradient of one batch of pairs, accumulated over micro-batches and over processes."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from idiolect.models.embedder import Embedder
from idiolect.seeds import derive_seed
from idiolect.text.tokens import Batch
from idiolect.training import ranks
from idiolect.training.loop import Scale


class MicroBatches:
    """Rows 2i and 2i + 1 of `batch` are pair i. Pairs are encoded in `order`, like with like.

    Either method adds this process's share of the gradient, and returns its share of the loss.
    """

    def __init__(self, encoder: Embedder, batch: Batch, seed: int) -> None:
        self.encoder, self.batch, self.seed = encoder, batch, seed
        self.order = np.argsort(batch.lengths.reshape(-1, 2).max(axis=1), kind="stable")
        self.rows: NDArray[np.int64] = (2 * self.order[:, None] + np.arange(2)).ravel()
        size = min(encoder.pairs_per_pass, math.ceil(len(self.order) / ranks.count()))
        parts = [slice(start, start + size) for start in range(0, len(self.order), size)]
        self.own = parts[ranks.own() :: ranks.count()]

    def _encode(self, part: slice) -> Tensor:
        """Pairs by 2 by width."""
        # Dropout is seeded by position, so a second pass or a resumed job draws the same.
        torch.manual_seed(derive_seed(self.seed, part.start))
        vectors: Tensor = self.encoder(self.batch.take(self.rows.reshape(-1, 2)[part].ravel()))
        return vectors.view(-1, 2, vectors.shape[1])

    def backward_by_part(self, loss_of: Callable[[Tensor, slice], Tensor], scale: Scale) -> Tensor:
        """For a loss that is a sum over pairs."""
        total = torch.zeros((), device=self.encoder.device.kind)
        for part in self.own:
            loss = loss_of(self._encode(part).flatten(0, 1), part)
            scale(loss).backward()
            total += loss.detach()
        return total

    def backward_jointly(self, loss_of: Callable[[Tensor], Tensor], scale: Scale) -> Tensor:
        """For a loss that ties all pairs together, by gradient caching (Gao et al., 2021).

        A first pass finds how much each vector matters. The last part keeps its graph, so a batch
        that fits in memory is encoded once.
        """
        with torch.no_grad():
            found = [self._encode(part) for part in self.own[:-1]]
        found += [self._encode(part) for part in self.own[-1:]]
        if not found:  # a last batch can have fewer pairs than there are processes
            found = [self._encode(slice(1)).detach()]
        vectors = found[0].new_zeros(len(self.order), *found[0].shape[1:])
        for part, own in zip(self.own, found, strict=False):
            vectors[part] = own.detach()
        ranks.add_up(vectors)
        loss = loss_of(vectors.requires_grad_().flatten(0, 1))
        (slopes,) = torch.autograd.grad(loss, vectors)
        for part in reversed(self.own):
            own = found[-1] if part is self.own[-1] else self._encode(part)
            scale((slopes[part] * own).sum()).backward()
        return loss.detach() / ranks.count()
