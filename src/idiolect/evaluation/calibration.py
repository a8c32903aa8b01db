"""From a score to a likelihood ratio, and how good such ratios are (Brümmer & du Preez, 2006).

`llr` is a ratio's natural logarithm.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve

from idiolect.corpus.words import WORD
from idiolect.evaluation.sides import Side, words_in
from idiolect.files import read_json

CALIBRATION = "calibration.json"
COMMON_WORDS, RAREST_SHARE = 200, 0.005
Truth = NDArray[np.bool_]
Values = NDArray[np.float64]


def cllr(same: Truth, llr: Values) -> float:
    """The cost in bits: 0 is perfect, and 1 is what always answering "no idea" costs."""
    costs = np.logaddexp(0, np.where(same, -llr, llr)) / np.log(2)
    return float(costs[same].mean() + costs[~same].mean()) / 2


def cllr_min(same: Truth, llr: Values) -> float:
    """What the best calibration of these very trials would cost."""
    weights = np.where(same, 1 / same.sum(), 1 / (~same).sum())
    return cllr(same, logit(IsotonicRegression().fit_transform(llr, same, sample_weight=weights)))


def equal_error_rate(same: Truth, llr: Values) -> float:
    false_accepts, accepts, _ = roc_curve(same, llr, drop_intermediate=False)
    return float(np.interp(0, false_accepts - (1 - accepts), false_accepts))


def _words(side: Side) -> list[str]:
    return WORD.findall(" ".join(side).lower())


@dataclass(frozen=True)
class Familiarity:
    """Whether a text is like those on which a model was calibrated, by its common words."""

    common: list[str]
    amounts: list[int]
    floors: list[float]  # for each amount, the share that nearly all of the corpus's sides reach

    @classmethod
    def fit(cls, sides: Sequence[Side]) -> Familiarity:
        having = Counter(word for side in sides for word in dict.fromkeys(_words(side)))
        common = [word for word, _ in having.most_common(COMMON_WORDS)]
        unfitted, shares = cls(common, [], []), defaultdict(list)
        for side in sides:
            shares[words_in(side)].append(unfitted.share(side))
        floors = [float(np.quantile(shares[amount], RAREST_SHARE)) for amount in sorted(shares)]
        return cls(common, sorted(shares), floors)

    def share(self, side: Side) -> float:
        words, common = _words(side), set(self.common)
        return sum(word in common for word in words) / max(1, len(words))

    def floor(self, side: Side) -> float:
        return float(np.interp(words_in(side), self.amounts, self.floors))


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
    # The unbounded llr of the different-author trials, by the words of their shorter side.
    strangers: dict[str, list[float]]  # its name is a key of format 1


def read_calibration(folder: Path) -> Calibration | None:
    if not (folder / CALIBRATION).exists():
        return None
    stored = read_json(folder / CALIBRATION)
    parts = {"line": Line(**stored["line"]), "familiarity": Familiarity(**stored["familiarity"])}
    return Calibration(**stored | parts)
