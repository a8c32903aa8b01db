"""From a score to a likelihood ratio, and how good such ratios are (Brümmer & du Preez, 2006).

`llr` is a ratio's natural logarithm.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike, NDArray

from idiolect.corpus.words import WORD, WORD_OR_MARK, first_words
from idiolect.evaluation.register import Register
from idiolect.evaluation.sides import LoadedModel, Side, compare, side_vectors, words_in
from idiolect.evaluation.typicality import Neighbours, Vocabulary, spaceless
from idiolect.files import read_json
from idiolect.text.datasets import row_products

CALIBRATION = "calibration.json"
COMMON_WORDS, RAREST_SHARE = 200, 0.005
FEWEST_USERS, RATED_SHARE = 3, 0.1  # of the writers use a word, for its rate to be kept
PRIOR_VARIANCE = 4  # of a line's slope and offset
HIGH_LLR = float(np.log(10))
Pairs = NDArray[np.int64]
Truth = NDArray[np.bool_]
Values = NDArray[np.float64]


def cllr(same: Truth, llr: Values) -> float:
    """The cost in bits: 0 is perfect, and 1 is what always answering "no idea" costs."""
    costs = np.logaddexp(0, np.where(same, -llr, llr)) / np.log(2)
    return float(costs[same].mean() + costs[~same].mean()) / 2


def cllr_min(same: Truth, llr: Values) -> float:
    """What the best calibration of these very trials would cost."""
    from sklearn.isotonic import IsotonicRegression  # slow to import, and one case needs none

    weights = np.where(same, 1 / same.sum(), 1 / (~same).sum())
    return cllr(
        same,
        scipy.special.logit(IsotonicRegression().fit_transform(llr, same, sample_weight=weights)),
    )


def equal_error_rate(same: Truth, llr: Values) -> float:
    from sklearn.metrics import roc_curve

    false_accepts, accepts, _ = roc_curve(same, llr, drop_intermediate=False)
    return float(np.interp(0, false_accepts - (1 - accepts), false_accepts))


def at_most(share: float, writers: int) -> float:
    """The upper 95% bound of a rate (Clopper-Pearson). One writer's trials count as one."""
    if share >= 1:
        return 1.0
    return float(scipy.special.betaincinv(share * writers + 1, writers * (1 - share), 0.95))


def logistic(scores: Values, same: Truth, weights: Values, writers: int) -> Values:
    """The slope and offset of the log ratio, for scores of about unit spread.

    Both kinds of trial weigh the same, and each as much as one trial a writer: a writer's many
    trials are not independent, and few writers must not give a steep line.
    """
    totals = np.where(same, weights[same].sum(), weights[~same].sum())
    weights, signs = weights / totals * writers, np.where(same, 1, -1)
    terms = np.c_[signs * scores, signs]

    def cost(line: Values) -> tuple[float, Values]:
        margins, pull = terms @ line, line / PRIOR_VARIANCE
        total = weights @ np.logaddexp(0, -margins) + line @ pull / 2
        return total, pull - (weights * scipy.special.expit(-margins)) @ terms

    line: Values = scipy.optimize.minimize(cost, np.zeros(2), jac=True, method="L-BFGS-B").x
    return line if line[0] > 0 else np.zeros(2)  # scores that point the wrong way are chance


def _words(side: Side) -> list[str]:
    return WORD.findall(" ".join(side).lower())


@dataclass(frozen=True)
class Familiarity:
    """Whether a text is like those on which a model was calibrated, by its common words."""

    common: list[str]
    amounts: list[int]
    floors: list[float]  # for each amount, the share that nearly all of the corpus's sides reach

    @classmethod
    def fit(cls, sides: Sequence[Side], spread: float = 0) -> Familiarity:
        """A common word is in at least `spread` of the sides."""
        having = Counter(word for side in sides for word in dict.fromkeys(_words(side)))
        common = [word for word, n in having.most_common(COMMON_WORDS) if n >= spread * len(sides)]
        unfitted, shares = cls(common, [], []), defaultdict(list)
        for side in sides:
            shares[words_in(side)].append(unfitted.share(side))
        floors = [float(np.quantile(shares[amount], RAREST_SHARE)) for amount in sorted(shares)]
        return cls(common, sorted(shares), floors)

    @classmethod
    def of_writers(cls, writers: Sequence[Side], spread: float = 0) -> Familiarity:
        """Its floor is a third of the usual share, which only another language falls below."""
        sides = [[first_words(text, 2000) for text in own[:8]] for own in writers]
        fitted = cls.fit(sides, spread)
        return cls(fitted.common, [0], [float(np.median([*map(fitted.share, sides)])) / 3])

    def share(self, side: Side) -> float:
        words, common = _words(side), set(self.common)
        return sum(word in common for word in words) / max(1, len(words))

    def knows(self, side: Side) -> bool:
        return self.share(side) >= max(self.floor(side), 1e-9)

    def floor(self, side: Side) -> float:
        return float(np.interp(words_in(side), self.amounts, self.floors))


def usual_rates(writers: Sequence[Side]) -> dict[str, float]:
    """The mean writer's share of tokens that are each word or mark. A rare word, which could be a
    name, is not among them."""
    counts = [Counter(WORD_OR_MARK.findall(" ".join(own))) for own in writers]
    having, rates = (
        Counter(token for own in counts for token in own),
        defaultdict[str, float](float),
    )
    for own, total in ((own, own.total()) for own in counts):
        for token, count in own.items():
            rates[token] += count / total / len(counts)
    fewest = max(FEWEST_USERS, RATED_SHARE * len(counts))
    return {token: round(rates[token], 7) for token in sorted(rates) if having[token] >= fewest}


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
        from sklearn.linear_model import LogisticRegression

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
class RegisterCheck:
    """Whether a high ratio may come from another register, as a model of format 2 stores it.

    It has two signs: the sides' words are rare in the calibration, and the plain cosine says much
    more than the normalised one does once all spacing is collapsed.
    """

    vocabulary: Vocabulary
    plain: Line
    spaceless_neighbours: Neighbours
    spaceless: Line
    weights: list[float]  # of the two signs
    limit: float  # of their weighted sum
    least: list[float]  # below this a sign is absent, and with neither sign there is no doubt

    def doubts(self, model: LoadedModel, sides: Sequence[Side], cosine: float, llr: float) -> bool:
        if min(llr, self.plain.bound) <= HIGH_LLR:
            return False
        words, vectors = [*map(words_in, sides)], side_vectors(model, spaceless(sides))
        score = self.spaceless_neighbours.scores(vectors, np.array([[0, 1]]))[0]
        lost = self.plain.bounded(self.plain.unbounded(cosine, *words))
        lost -= self.spaceless.bounded(self.spaceless.unbounded(score, *words))
        signs = np.array([sum(map(self.vocabulary.rarity, sides)), lost])
        return bool((signs > self.least).any() and signs @ self.weights > self.limit)


@dataclass(frozen=True)
class Calibration:
    line: Line  # on the normalised score, if there are `neighbours`
    familiarity: Familiarity
    authors: int
    cllr: float  # on authors that the line had not seen
    # Format 1 has none of these. A model of pairs, or one with few authors, has no neighbours.
    neighbours: Neighbours | None = None
    register: RegisterCheck | None = None  # format 2 alone
    corpus: Register | None = None  # since format 3, as are the `usual_rates`
    rates: dict[str, float] | None = None

    def weigh(
        self, model: LoadedModel, sides: Sequence[Side], pairs: Pairs
    ) -> tuple[Values, Values]:
        """Each pair's score, and its unbounded llr."""
        words = np.array([*map(words_in, sides)])[pairs].T
        if not self.neighbours:
            return (scores := compare(model, sides, pairs)), self.line.unbounded(scores, *words)
        vectors = side_vectors(model, sides)
        llr = self.line.unbounded(self.neighbours.scores(vectors, pairs), *words)
        return row_products(vectors, pairs).astype(float), llr


def _restored(kind: Any, stored: Mapping[str, Any]) -> Any:
    hints = get_type_hints(kind)
    parts = {
        name: next(filter(is_dataclass, [hint, *get_args(hint)]), None)
        for name, hint in hints.items()
    }
    return kind(
        **{
            name: _restored(parts[name], value) if parts[name] and value else value
            for name, value in stored.items()
            if name != "strangers"  # the ratios of trials, which formats 1 and 2 also hold
        }
    )


def read_calibration(folder: Path) -> Calibration | None:
    path = folder / CALIBRATION
    return _restored(Calibration, read_json(path)) if path.exists() else None
