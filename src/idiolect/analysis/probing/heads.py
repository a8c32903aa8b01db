"""Fitting a two-layer classification head, and whatever lies under it."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from idiolect.analysis.probing.trials import Rows, Trial
from idiolect.errors import IdiolectError
from idiolect.models.device import Device
from idiolect.models.passes import by_length


def two_layer_head(width: int, trial: Trial, device: Device) -> nn.Module:
    classes = int(trial.labels.max()) + 1
    return nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, classes)).to(
        device.kind
    )


def fit_and_predict(
    network: nn.Module,
    logits: Callable[[Rows], Tensor],
    trial: Trial,
    device: Device,
    *,
    epochs: int,
    learning_rate: float,
    batch_texts: int,
) -> NDArray[np.int64]:
    """Groups weigh the same in the loss, as they do in macro-F1."""
    labels = torch.tensor(trial.labels, device=device.kind)
    weights = 1 / labels.bincount().clamp(min=1)
    optimiser = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    scaler = torch.GradScaler(device.kind, enabled=device.precision == "fp16")
    random = np.random.default_rng(trial.seed)
    network.train()
    for _ in range(epochs):
        order = random.permutation(len(labels))
        for batch in np.split(order, range(batch_texts, len(order), batch_texts)):
            loss = nn.functional.cross_entropy(logits(trial.train[batch]), labels[batch], weights)
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
    network.eval()
    scores = by_length(lambda rows: logits(trial.test[rows]), trial.test, device)
    if not np.isfinite(scores).all():
        raise IdiolectError("A probe diverged. Lower `probes.learning_rate`.")
    return np.asarray(scores.argmax(axis=1))
