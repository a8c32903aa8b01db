"""Fine-tuning a transformer to classify two joined texts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from idiolect.models.concat import CrossEncoder
from idiolect.models.device import choose_device
from idiolect.models.pretrained import load_pretrained, save_architecture
from idiolect.models.weights import save_weights
from idiolect.training.loop import Objective, Scale, Training, backward
from idiolect.training.task import Task

if TYPE_CHECKING:
    from idiolect.methods.schemas import FineTuning


def train(task: Task, settings: FineTuning) -> None:
    device = choose_device(task.hardware, settings["precision"])
    train, dev = task.read_split("train", settings["max_pairs"]), task.read_split("dev")
    torch.manual_seed(task.seed)
    base = load_pretrained(task.pretrained[0], settings)
    network = CrossEncoder(base.transformer, base.tokenizer, settings["max_tokens"], device)
    network.pairs_per_pass = settings["micro_batch_pairs"] or network.pairs_per_pass
    train_tokens, dev_tokens = network.tokenise(train.texts), network.tokenise(dev.texts)
    labels = torch.from_numpy(train.same_author).float().to(device.kind)

    def gradient(pairs: NDArray[np.int64], seed: int, scale: Scale) -> Tensor:
        size, losses = network.pairs_per_pass, []
        masking = np.random.default_rng(seed), settings["mask_rate"]
        for part in np.split(pairs, range(size, len(pairs), size)):
            logits = network(train_tokens, train.rows[part], masking)
            loss = binary_cross_entropy_with_logits(logits, labels[part], reduction="sum")
            losses.append(backward(loss / len(pairs), scale))
        return torch.stack(losses).sum()

    objective = Objective(
        network, device, train, dev, gradient, lambda: network.logits(dev_tokens, dev.rows)
    )
    training = Training(task, settings, objective).fit()
    save_architecture(base.transformer, base.tokenizer, task.output)
    save_weights(network, task.output)
    summary = "A pair scores the log odds that a transformer gives its two texts, joined."
    training.describe("concat", summary, **base.facts)
