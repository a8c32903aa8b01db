"""The gradient of a batch over micro-batches and processes, and Zhu & Jurgens's margin loss."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import softplus

from idiolect.nn.device import add_up, process_count, process_rank
from idiolect.nn.embedders import TokenEmbedder
from idiolect.nn.loop import Objective, Scale
from idiolect.nn.settings import Margins
from idiolect.seeds import derive_seed
from idiolect.text.datasets import LabelledPairs
from idiolect.text.tokens import Batch


class MicroBatches:
    """Rows 2i and 2i + 1 of `batch` are pair i. Pairs are encoded in `order`, like with like.

    Either method adds this process's share of the gradient, and returns its share of the loss.
    """

    def __init__(self, encoder: TokenEmbedder, batch: Batch, seed: int) -> None:
        self.encoder, self.batch, self.seed = encoder, batch, seed
        self.order = np.argsort(batch.lengths.reshape(-1, 2).max(axis=1), kind="stable")
        self.rows: NDArray[np.int64] = (2 * self.order[:, None] + np.arange(2)).ravel()
        size = min(encoder.pairs_per_pass, math.ceil(len(self.order) / process_count()))
        every = [slice(start, start + size) for start in range(0, len(self.order), size)]
        self.parts = every[process_rank() :: process_count()]

    def _encode(self, part: slice) -> Tensor:
        """Pairs by 2 by width."""
        # Dropout is seeded by position, so a second pass or a resumed job draws the same.
        torch.manual_seed(derive_seed(self.seed, part.start))
        vectors: Tensor = self.encoder(self.batch.take(self.rows.reshape(-1, 2)[part].ravel()))
        return vectors.view(-1, 2, vectors.shape[1])

    def backward_by_part(self, loss_of: Callable[[Tensor, slice], Tensor], scale: Scale) -> Tensor:
        """For a loss that is a sum over pairs."""
        total = torch.zeros((), device=self.encoder.device.kind)
        for part in self.parts:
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
            found = [self._encode(part) for part in self.parts[:-1]]
        found += [self._encode(part) for part in self.parts[-1:]]
        if not found:  # a last batch can have fewer pairs than there are processes
            found = [self._encode(slice(1)).detach()]
        vectors = found[0].new_zeros(len(self.order), *found[0].shape[1:])
        for part, encoded in zip(self.parts, found, strict=False):
            vectors[part] = encoded.detach()
        add_up(vectors)
        loss = loss_of(vectors.requires_grad_().flatten(0, 1))
        (slopes,) = torch.autograd.grad(loss, vectors)
        for part in reversed(self.parts):
            encoded = found[-1] if part is self.parts[-1] else self._encode(part)
            scale((slopes[part] * encoded).sum()).backward()
        return loss.detach() / process_count()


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


def accumulate(
    encoder: TokenEmbedder,
    batch: Batch,
    same_author: NDArray[np.bool_],
    settings: Margins,
    seed: int,
    scale: Scale = lambda loss: loss,
) -> Tensor:
    """Add the gradient of a batch, in which rows 2i and 2i + 1 are pair i, and return its loss."""
    parts = MicroBatches(encoder, batch, seed)
    same = encoder.device.put(same_author[parts.order])
    weights = class_weights(same)

    def cosines(vectors: Tensor) -> Tensor:
        return (vectors[0::2] * vectors[1::2]).sum(dim=-1)

    if settings["loss"] == "batch":
        return parts.backward_jointly(
            lambda vectors: batch_loss(cosines(vectors), same, settings), scale
        )
    return parts.backward_by_part(
        lambda vectors, part: pairwise_loss(cosines(vectors), same[part], weights[part], settings),
        scale,
    )


def margin_objective(
    embedder: TokenEmbedder,
    train: LabelledPairs,
    dev: LabelledPairs,
    settings: Margins,
    *,
    mask_rate: float = 0,
    windows: int = 1,
    max_gradient_norm: float | None = None,
) -> Objective:
    """Trains an embedder so that the cosines of pairs fall outside the two margins."""
    train_tokens, dev_tokens = embedder.tokenise(train.texts, windows), embedder.tokenise(dev.texts)

    def gradient(pairs: NDArray[np.int64], seed: int, scale: Scale) -> Tensor:
        random = np.random.default_rng(seed)
        batch = train_tokens.batch(train.rows[pairs].ravel(), random, mask_rate)
        return accumulate(embedder, batch, train.same_author[pairs], settings, seed, scale)

    return Objective(
        embedder,
        embedder.device,
        train,
        dev,
        gradient,
        lambda: embedder.cosines(dev_tokens, dev.rows),
        (settings["same_margin"] + settings["different_margin"]) / 2,
        max_gradient_norm,
    )
