"""FVD: a small network on the absolute difference of two texts' stylometric vectors."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from idiolect.config.schema import Positive
from idiolect.corpus.words import first_tokens
from idiolect.files import read_json, write_json
from idiolect.methods.base import Fitted, Growth, Hardware, Method, Needs
from idiolect.nn.device import choose_device
from idiolect.nn.loop import Objective, Scale, Training, backward
from idiolect.nn.settings import Schedule
from idiolect.nn.weights import load_weights, save_weights
from idiolect.text.datasets import TextPairs, TrainingData
from idiolect.text.stylometry import TEXTS_TO_FIT, Stylometry, tag

FEATURES = "features.json"
HIDDEN, DROPOUT = 500, 0.9
PAIRS_PER_PASS = 4096


class Settings(Schedule):
    max_tokens: Positive


METHOD = Method(Settings, needs=Needs(True, False, 6000, Growth(16.9, 15.5), Growth(21.9, 7.6)))


class FeatureDifference(nn.Module):
    def __init__(self, stylometry: Stylometry, max_tokens: int) -> None:
        super().__init__()
        self.stylometry, self.max_tokens = stylometry, max_tokens
        self.layers = nn.Sequential(
            nn.Linear(len(stylometry.deviations), HIDDEN),
            nn.ReLU(),
            nn.BatchNorm1d(HIDDEN),
            nn.Dropout(DROPOUT),
            nn.Linear(HIDDEN, 1),
        )

    def vectors(self, texts: Sequence[str]) -> Tensor:
        tagged = tag([first_tokens(text, self.max_tokens) for text in texts])
        return torch.from_numpy(self.stylometry.vectors(tagged, len(texts)))

    def forward(self, vectors: Tensor, pairs: NDArray[np.int64]) -> Tensor:
        """The log odds that each pair has one author."""
        logits: Tensor = self.layers((vectors[pairs[:, 0]] - vectors[pairs[:, 1]]).abs())
        return logits.squeeze(-1)

    @torch.no_grad()
    def logits(self, vectors: Tensor, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
        self.eval()
        chunks = np.split(pairs, range(PAIRS_PER_PASS, len(pairs), PAIRS_PER_PASS))
        return torch.cat([self(vectors, chunk) for chunk in chunks]).numpy()

    def score(self, pairs: TextPairs) -> NDArray[np.float32]:
        return self.logits(self.vectors(pairs.texts), pairs.rows)

    def save(self, folder: Path) -> None:
        save_weights(self, folder)
        write_json(folder / FEATURES, asdict(self.stylometry))


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    device = choose_device(Hardware(hardware.threads), "fp32")
    train, dev = data.train, data.dev
    sample = Random(data.seed).sample(train.texts, min(len(train.texts), TEXTS_TO_FIT))
    tagged = tag([first_tokens(text, settings["max_tokens"]) for text in sample])
    torch.manual_seed(data.seed)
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
    training = Training(data, settings, objective).fit()
    summary = "A pair scores the log odds that a network gives the difference of its features."
    facts = training.facts(features=train_vectors.shape[1])
    return Fitted(network, summary, facts, training.threshold)


def load(folder: Path, settings: Settings, hardware: Hardware) -> FeatureDifference:
    choose_device(Hardware(hardware.threads), "fp32")
    stylometry = Stylometry(**read_json(folder / FEATURES))
    max_tokens = settings["max_tokens"]
    return load_weights(FeatureDifference(stylometry, max_tokens), folder)
