"""From a score and the amounts of text behind it to a likelihood ratio."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import LogisticRegression

from idiolect.evidence.familiarity import Familiarity
from idiolect.files import read_json

CALIBRATION = "calibration.json"


def _amounts(words_a: ArrayLike, words_b: ArrayLike, span: list[int]) -> NDArray[np.float64]:
    """1, and the doublings from 100 words of the shorter and of the longer side."""
    a, b = (np.log2(np.clip(words, span[0], span[1]) / 100) for words in (words_a, words_b))
    return np.stack(np.broadcast_arrays(1.0, np.minimum(a, b), np.maximum(a, b)), axis=-1)


@dataclass(frozen=True)
class Line:
    """Logistic calibration, whose slope and offset both follow the amounts of text."""

    centre: float
    deviation: float
    slopes: list[float]
    offsets: list[float]
    span: list[int]  # the fewest and the most words a side that it has seen
    bound: float  # n authors cannot show that a ratio is beyond n to 1

    @classmethod
    def fit(cls, trials: pd.DataFrame, authors: int) -> Line:
        scores, words = trials["score"].to_numpy(), trials[["words_a", "words_b"]].to_numpy()
        centre, deviation = float(scores.mean()), float(scores.std()) or 1
        span = [int(words.min()), int(words.max())]
        amounts = _amounts(words[:, 0], words[:, 1], span)
        features = np.hstack([amounts * (scores[:, None] - centre) / deviation, amounts])
        regression = LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=500)
        slopes, offsets = regression.fit(features, trials["same"]).coef_.reshape(2, -1).tolist()
        return cls(centre, deviation, slopes, offsets, span, float(np.log(authors)))

    def unbounded(self, scores: ArrayLike, words_a: ArrayLike, words_b: ArrayLike) -> Any:
        amounts = _amounts(words_a, words_b, self.span)
        standard = (np.asarray(scores) - self.centre) / self.deviation
        return np.maximum(amounts @ self.slopes, 0) * standard + amounts @ self.offsets

    def bounded(self, llr: ArrayLike) -> Any:
        return np.clip(llr, -self.bound, self.bound)


@dataclass(frozen=True)
class Calibration:
    line: Line
    familiarity: Familiarity
    authors: int
    cllr: float  # on authors that the line had not seen
    strangers: dict[str, list[float]]  # different authors' unbounded llr, by the shorter side


def read_calibration(folder: Path) -> Calibration | None:
    if not (folder / CALIBRATION).exists():
        return None
    stored = read_json(folder / CALIBRATION)
    parts = {"line": Line(**stored["line"]), "familiarity": Familiarity(**stored["familiarity"])}
    return Calibration(**stored | parts)
