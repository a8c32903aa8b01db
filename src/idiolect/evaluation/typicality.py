"""How usual two sides' habits are among the authors that a model was calibrated on.

Texts of another register share habits, which a model takes for one author's. So a cosine is set
against those of the nearest calibration authors.
"""

from __future__ import annotations

import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from idiolect.corpus.words import WORD_OR_MARK
from idiolect.evaluation.sides import Side
from idiolect.text.datasets import row_products, unit_rows

NEAREST_SHARE, FEWEST_NEAREST = 0.05, 10
TOKEN = re.compile(rf"{WORD_OR_MARK.pattern}| {{2,}}|\n+")
Vectors = NDArray[np.float32]
Values = NDArray[np.float64]


def _packed(values: Vectors) -> str:
    return b64encode(values.astype("<f2").tobytes()).decode()


@dataclass(frozen=True)
class Neighbours:
    """Adaptive score normalisation (Matějka et al., 2017), on nameless sides of other authors."""

    centre: list[float]
    packed: str  # their vectors, as half-precision numbers in base 64

    @classmethod
    def fit(cls, vectors: Vectors) -> Neighbours:
        return cls([0.0] * vectors.shape[1], _packed(unit_rows(vectors)))

    @cached_property
    def _vectors(self) -> Vectors:
        numbers = np.frombuffer(b64decode(self.packed), "<f2")
        return numbers.astype(np.float32).reshape(-1, len(self.centre))

    def _placed(self, vectors: Vectors) -> tuple[Vectors, Values, Values]:
        placed = unit_rows(vectors - np.array(self.centre, np.float32))
        nearest = max(FEWEST_NEAREST, round(NEAREST_SHARE * len(self._vectors)))
        cosines = np.sort(placed @ self._vectors.T)[:, -nearest:].astype(np.float64)
        return placed, cosines.mean(axis=1), cosines.std(axis=1) + 1e-3

    def scores(self, vectors: Vectors, pairs: NDArray[np.int64]) -> Values:
        placed, means, deviations = self._placed(vectors)
        cosines = row_products(placed, pairs)[:, None]
        return np.asarray(((cosines - means[pairs]) / deviations[pairs]).mean(axis=1))


def _tokens(side: Side) -> list[str]:
    return TOKEN.findall(" ".join(side).lower())


@dataclass(frozen=True)
class Vocabulary:
    """In how many sides each word, mark and run of spacing occurs. Format 2 stores it."""

    having: dict[str, int]
    sides: int

    def rarity(self, side: Side) -> float:
        counts = [self.having.get(token, 1) for token in _tokens(side)] or [1]
        return float(np.log(self.sides / np.array(counts)).mean())


def spaceless(sides: Sequence[Side]) -> list[list[str]]:
    return [[" ".join(text.split()) for text in side] for side in sides]
