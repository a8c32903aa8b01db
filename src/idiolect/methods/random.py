"""The random baseline: a pair's score is a uniform draw."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from idiolect.methods.base import TRIVIAL, Fitted, Hardware, Method, NoSettings
from idiolect.methods.folder import read_description
from idiolect.text.datasets import TextPairs, TrainingData

# Stored models draw one stream over all the pairs that they are given.
METHOD = Method(needs=TRIVIAL, depends_on_batch=True)


@dataclass(frozen=True)
class Guess:
    seed: int

    def score(self, pairs: TextPairs) -> NDArray[np.float32]:
        return np.random.default_rng(self.seed).random(len(pairs), np.float32)

    def save(self, folder: Path) -> None:
        """The seed is among the facts in model.json."""


def fit(data: TrainingData, settings: NoSettings, hardware: Hardware) -> Fitted:
    summary = "A pair scores a uniform random number."
    return Fitted(Guess(data.seed), summary, {"seed": data.seed}, threshold=0.5)


def load(folder: Path, settings: NoSettings, hardware: Hardware) -> Guess:
    return Guess(read_description(folder).facts["seed"])
