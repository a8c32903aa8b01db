"""GLAD: logistic regression on hand-made features of a pair."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.files import read_json
from idiolect.models.hardware import Hardware
from idiolect.text.glad_features import pair_features
from idiolect.text.paired import paired_texts

REGRESSION = "regression.json"


@dataclass(frozen=True)
class Glad:
    max_tokens: int
    means: list[float]
    deviations: list[float]
    weights: list[float]
    intercept: float

    def score(self, pairs: pd.DataFrame, corpus: Path) -> NDArray[np.float32]:
        features = pair_features(paired_texts(pairs, corpus), self.max_tokens)
        logits = (features - self.means) / self.deviations @ self.weights + self.intercept
        return np.asarray(logits, np.float32)


def load(folder: Path, hardware: Hardware) -> Glad:
    return Glad(**read_json(folder / REGRESSION))
