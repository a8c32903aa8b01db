"""The random baseline: a pair's score is a uniform draw."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware


@dataclass(frozen=True)
class Guess:
    seed: int

    def score(self, pairs: pd.DataFrame, corpus: Path) -> NDArray[np.float32]:
        return np.random.default_rng(self.seed).random(len(pairs), np.float32)


def load(folder: Path, hardware: Hardware) -> Guess:
    return Guess(read_description(folder).facts["seed"])
