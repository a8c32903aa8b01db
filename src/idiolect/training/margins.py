"""Training an embedder so that cosines fall outside the paper's two margins."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from idiolect.models.embedder import Embedder
from idiolect.text.tokens import Batch
from idiolect.training.gradients import MicroBatches
from idiolect.training.loop import Objective, Scale
from idiolect.training.loss import batch_loss, class_weights, pairwise_loss
from idiolect.training.task import Split

if TYPE_CHECKING:
    from idiolect.methods.schemas import Margins


def accumulate(
    encoder: Embedder,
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
        return parts.backward_jointly(lambda own: batch_loss(cosines(own), same, settings), scale)
    return parts.backward_by_part(
        lambda own, part: pairwise_loss(cosines(own), same[part], weights[part], settings), scale
    )


def margin_objective(
    embedder: Embedder,
    train: Split,
    dev: Split,
    settings: Margins,
    *,
    mask_rate: float = 0,
    windows: int = 1,
    max_gradient_norm: float | None = None,
) -> Objective:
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
