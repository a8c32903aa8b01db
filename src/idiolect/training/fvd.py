"""Training FVD. Its features are fitted on training texts only."""

from __future__ import annotations

from dataclasses import asdict
from random import Random
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from idiolect.corpus.words import first_tokens
from idiolect.files import write_json
from idiolect.models.device import choose_device
from idiolect.models.fvd import FEATURES, FeatureDifference
from idiolect.models.hardware import Hardware
from idiolect.models.weights import save_weights
from idiolect.text.stylometry import TEXTS_TO_FIT, Stylometry
from idiolect.text.tagging import tag
from idiolect.training.loop import Objective, Scale, Training, backward
from idiolect.training.task import Task

if TYPE_CHECKING:
    from idiolect.methods.schemas import Fvd


def train(task: Task, settings: Fvd) -> None:
    device = choose_device(Hardware(task.hardware.threads), "fp32")
    train, dev = task.read_split("train", settings["max_pairs"]), task.read_split("dev")
    sample = Random(task.seed).sample(train.texts, min(len(train.texts), TEXTS_TO_FIT))
    tagged = tag([first_tokens(text, settings["max_tokens"]) for text in sample])
    torch.manual_seed(task.seed)
    network = FeatureDifference(Stylometry.fit(list(tagged)), settings["max_tokens"])
    train_vectors, dev_vectors = network.vectors(train.texts), network.vectors(dev.texts)
    labels = torch.from_numpy(train.same_author).float()

    def gradient(pairs: NDArray[np.int64], seed: int, scale: Scale) -> Tensor:
        network.train(len(pairs) > 1)  # batch norm has no statistics for a last batch of one
        logits = network(train_vectors, train.rows[pairs])
        return backward(binary_cross_entropy_with_logits(logits, labels[pairs]), scale)

    objective = Objective(
        network, device, train, dev, gradient, lambda: network.logits(dev_vectors, dev.rows)
    )
    training = Training(task, settings, objective).fit()
    save_weights(network, task.output)
    write_json(task.output / FEATURES, asdict(network.stylometry))
    summary = "A pair scores the log odds that a network gives the difference of its features."
    training.describe("fvd", summary, features=train_vectors.shape[1])
