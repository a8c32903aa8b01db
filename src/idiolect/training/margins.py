"""Training an embedder so that cosines fall outside the paper's two margins."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from idiolect.models.embedder import Embedder
from idiolect.training.gradients import accumulate
from idiolect.training.loop import Objective, Scale
from idiolect.training.task import Split

if TYPE_CHECKING:
    from idiolect.settings import Margins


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
