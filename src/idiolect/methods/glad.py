"""GLAD (Hürlimann et al., 2015): logistic regression on hand-made features of a pair."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from idiolect.config.schema import Positive, Several
from idiolect.corpus.words import first_tokens
from idiolect.files import read_json, write_json
from idiolect.methods.base import Fitted, Growth, Hardware, Method, Needs
from idiolect.progress import progress
from idiolect.text.datasets import TextPairs, TrainingData
from idiolect.text.tokens import sentence_words

COMMONEST = {1: 100, 2: 100, 3: 100, 4: 100, 5: 500}  # n-grams compared, by n
MARKS = "!?;:,.-'"
LINE_ENDINGS = ".,?!-; "
REGRESSION = "regression.json"


class Settings(TypedDict):
    max_tokens: Positive
    max_pairs: Several | None


METHOD = Method(Settings, needs=Needs(False, False, 4000, Growth(10, 2.7), Growth(9.8, 2.3)))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0


def entropy(counts: Counter[str]) -> float:
    total = counts.total()
    return -sum(count / total * math.log2(count / total) for count in counts.values())


def cosine(a: Mapping[Any, float], b: Mapping[Any, float]) -> float:
    product = sum(value * b.get(key, 0) for key, value in a.items())
    return _ratio(product, math.hypot(*a.values()) * math.hypot(*b.values()))


def _compression(text: str) -> float:
    data = text.encode()
    return _ratio(len(zlib.compress(data)), len(data))


class Ngrams:
    def __init__(self, text: str, n: int, keep: int) -> None:
        self.counts = Counter(text[start : start + n] for start in range(len(text) - n + 1))
        self.total = self.counts.total() or 1
        self.commonest = {gram for gram, _ in self.counts.most_common(keep)}

    def dissimilarity(self, other: "Ngrams") -> float:
        rates = (
            (self.counts.get(gram, 0) / self.total, other.counts.get(gram, 0) / other.total)
            for gram in self.commonest | other.commonest
        )
        # fsum does not depend on the order of a set, which differs between processes.
        return math.fsum((2 * (a - b) / (a + b)) ** 2 for a, b in rates)


class Profile:
    """All that GLAD measures of one text."""

    def __init__(self, text: str) -> None:
        sentences, lines = sentence_words(text), text.split("\n")
        blocks = re.split(r"\n\s*\n", text)
        written = [line for line in lines if line.strip()]
        self.text, self.compression = text, _compression(text)
        self.ngrams = [Ngrams(text, n, keep) for n, keep in COMMONEST.items()]
        self.tokens = Counter(token for sentence in sentences for token in sentence)
        self.entropy = entropy(self.tokens)
        self.sentence_length = _ratio(self.tokens.total(), len(sentences))
        layout = (len(sentences), self.tokens.total(), len(lines) - len(written))
        self.vectors: list[Mapping[Any, float]] = [
            {mark: _ratio(text.count(mark), len(text)) for mark in MARKS},
            {end: sum(line.endswith(end) for line in lines) / len(lines) for end in LINE_ENDINGS},
            {position: count / len(lines) for position, count in enumerate(layout)},
            self.tokens,
        ]
        upper, lower = sum(map(str.isupper, text)), sum(map(str.islower, text))
        self.scalars = [
            upper / max(lower, 1),
            _ratio(upper, len(text)),
            len(written) / len(blocks),
            sum(map(len, blocks)) / len(blocks),
            self.sentence_length,
            self.entropy,
        ]


def compare(a: Profile, b: Profile) -> list[float]:
    ngrams = list(zip(a.ngrams, b.ngrams, strict=True))
    return [
        *(x.dissimilarity(y) for x, y in ngrams),
        *(len(x.commonest & y.commonest) for x, y in ngrams),
        *(cosine(x, y) for x, y in zip(a.vectors, b.vectors, strict=True)),
        *(abs(x - y) for x, y in zip(a.scalars, b.scalars, strict=True)),
        entropy(a.tokens + b.tokens),
        _ratio(a.compression + b.compression, _compression(a.text + b.text)),
        *(a.entropy, b.entropy, a.sentence_length, b.sentence_length),
    ]


def pair_features(pairs: TextPairs, max_tokens: int) -> NDArray[np.float64]:
    # Profiles are too large to keep them all, and an author's pairs come together.
    @lru_cache(maxsize=1024)
    def profile(row: int) -> Profile:
        return Profile(first_tokens(pairs.texts[row], max_tokens))

    def compared() -> Iterable[list[float]]:
        with progress("Comparing", "pairs", len(pairs.rows)) as counter:
            for a, b in pairs.rows.tolist():
                yield compare(profile(a), profile(b))
                counter.update()

    return np.array(list(compared()))


@dataclass(frozen=True)
class Glad:
    max_tokens: int
    means: list[float]
    deviations: list[float]
    weights: list[float]
    intercept: float

    def score(self, pairs: TextPairs) -> NDArray[np.float32]:
        features = pair_features(pairs, self.max_tokens)
        logits = (features - self.means) / self.deviations @ self.weights + self.intercept
        return np.asarray(logits, np.float32)

    def save(self, folder: Path) -> None:
        write_json(folder / REGRESSION, asdict(self))


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    train, scaler = data.train, StandardScaler()
    features = scaler.fit_transform(pair_features(train, settings["max_tokens"]))
    regression = LogisticRegression(max_iter=1000).fit(features, train.same_author)
    model = Glad(
        settings["max_tokens"],
        scaler.mean_.tolist(),
        scaler.scale_.tolist(),
        regression.coef_[0].tolist(),
        float(regression.intercept_[0]),
    )
    summary = "A pair scores the log odds that a regression gives its hand-made features."
    return Fitted(model, summary, train.size())


def load(folder: Path, settings: Settings, hardware: Hardware) -> Glad:
    return Glad(**read_json(folder / REGRESSION))
