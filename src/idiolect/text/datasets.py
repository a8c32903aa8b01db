"""What a method is given: pairs of texts to score, and texts with their authors to learn from."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from idiolect.errors import IdiolectError
from idiolect.seeds import derive_seed

PAIRS_PER_CHUNK = 16_384


@dataclass(frozen=True)
class TextPairs:
    """Iterating gives each pair's two texts. A text is held once, however many pairs it is in."""

    texts: list[str]
    rows: NDArray[np.int64]  # for each pair, the two positions in `texts`
    same_domain: NDArray[np.bool_]

    def __post_init__(self) -> None:
        if not len(self.rows):
            raise IdiolectError("There are no pairs of texts.")

    @staticmethod
    def of(pairs: Iterable[tuple[str, str]]) -> TextPairs:
        """From plain strings, which count as texts of one domain."""
        positions: dict[str, int] = {}
        rows = [[positions.setdefault(text, len(positions)) for text in pair] for pair in pairs]
        return TextPairs(list(positions), np.array(rows, np.int64), np.ones(len(rows), bool))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((self.texts[a], self.texts[b]) for a, b in self.rows.tolist())


def sample_of_pairs(count: int, limit: int | None, split: str) -> NDArray[np.int64]:
    """The positions of at most `limit` pairs, which are the same for every model.

    Pair 2i has one author and pair 2i + 1 is its matched negative; the two stay together.
    """
    if limit is None or limit >= count:
        return np.arange(count)
    order = np.random.default_rng(derive_seed(0, split)).permutation(count // 2)
    return (2 * np.sort(order[: limit // 2])[:, None] + np.arange(2)).ravel()


def numbered(labels: Any) -> NDArray[np.int64]:
    """A number for each label, in the order of first appearance. A missing label gets one too."""
    return np.asarray(pd.factorize(pd.Series(labels), use_na_sentinel=False)[0])


@dataclass(frozen=True)
class LabelledPairs(TextPairs):
    same_author: NDArray[np.bool_]
    authors: NDArray[np.int64]  # a number for the author of each text
    domains: NDArray[np.int64]  # and for its domain

    @staticmethod
    def drawn_from(texts: Sequence[str], authors: Sequence[Hashable], seed: int) -> LabelledPairs:
        """Each text is paired with its author's next one, and with a random text of another."""
        if len(texts) != len(authors):
            raise IdiolectError(f"There are {len(texts)} texts but {len(authors)} author labels.")
        numbers, random, rows = numbered(authors), np.random.default_rng(seed), []
        if not 1 < len(set(authors)) < len(texts):
            raise IdiolectError("Training needs two authors, and two texts by one of them.")
        for author in range(numbers.max() + 1):
            written, others = np.flatnonzero(numbers == author), np.flatnonzero(numbers != author)
            for a, b in pairwise(written):
                rows += [(a, b), (a, random.choice(others))]
        same_domain, same_author = np.ones(len(rows), bool), np.arange(len(rows)) % 2 == 0
        return LabelledPairs(
            list(texts), np.array(rows), same_domain, same_author, numbers, np.zeros_like(numbers)
        )

    def take(self, pairs: NDArray[Any]) -> LabelledPairs:
        """Some of the pairs, over the same texts."""
        labels = self.same_domain[pairs], self.same_author[pairs]
        return LabelledPairs(self.texts, self.rows[pairs], *labels, self.authors, self.domains)

    def sample(self, limit: int, split: str) -> LabelledPairs:
        """At most `limit` pairs, and only their texts."""
        taken = self.take(sample_of_pairs(len(self), limit, split))
        kept, rows = np.unique(taken.rows, return_inverse=True)
        labels = taken.same_domain, taken.same_author, self.authors[kept], self.domains[kept]
        return LabelledPairs([self.texts[row] for row in kept], rows.reshape(-1, 2), *labels)

    def size(self) -> dict[str, int]:
        authors = len(np.unique(self.authors[self.rows[:, 0]]))
        return {"train_authors": authors, "train_pairs": len(self)}


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    seconds: float  # between two of them
    name: Callable[[], str]  # of this run, so that no other run resumes it


@dataclass
class TrainingData:
    """The training authors, and the development authors on which to stop and to set a threshold.

    A split is read when it is first used, so a method that learns nothing reads nothing.
    """

    read: Callable[[str], LabelledPairs]
    seed: int = 0
    pretrained: Path | None = None  # what the `encoder`, `tokenizer` or `word_vectors` names
    checkpoints: Checkpoints | None = None

    @staticmethod
    def of(
        texts: Sequence[str],
        authors: Sequence[Hashable],
        seed: int = 0,
        pretrained: Path | None = None,
    ) -> TrainingData:
        """From plain strings. Every fourth author, and at least two, go to development."""
        whole = LabelledPairs.drawn_from(texts, authors, seed)
        able = np.flatnonzero(np.bincount(whole.authors) > 1)
        if len(able) < 4:
            raise IdiolectError(f"{len(able)} authors have two texts, and training needs 4.")
        held_out = np.random.default_rng(seed).permutation(able)[: max(2, len(able) // 4)]

        def read(split: str) -> LabelledPairs:
            rows = np.flatnonzero(np.isin(whole.authors, held_out) == (split == "dev"))
            chosen = [whole.texts[row] for row in rows], whole.authors[rows].tolist()
            return LabelledPairs.drawn_from(*chosen, seed)

        return TrainingData(read, seed, pretrained)

    @cached_property
    def train(self) -> LabelledPairs:
        return self.read("train")

    @cached_property
    def dev(self) -> LabelledPairs:
        return self.read("dev")

    @property
    def texts(self) -> list[str]:
        return self.train.texts

    @property
    def authors(self) -> NDArray[np.int64]:
        """A number for the author of each of `texts`."""
        return self.train.authors

    def encoder(self) -> Path:
        if self.pretrained is None:
            raise IdiolectError("This method needs a pretrained encoder or tokeniser.")
        return self.pretrained


def unit_rows(vectors: ArrayLike) -> NDArray[Any]:
    """Each of length 1, but for a row of zeros."""
    rows = np.asarray(vectors)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.where(lengths > 0, lengths, 1)[:, None])


def row_products(vectors: Any, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
    """The dot product of each pair of rows, dense or sparse."""
    chunks = np.split(pairs, range(PAIRS_PER_CHUNK, len(pairs), PAIRS_PER_CHUNK))
    return np.concatenate([(vectors[c[:, 0]] * vectors[c[:, 1]]).sum(axis=1) for c in chunks])


def equal_error_threshold(same_author: ArrayLike, scores: ArrayLike) -> float:
    """Midway between two scores, where false accepts and false rejects are closest in rate."""
    from sklearn.metrics import roc_curve  # slow to import, and a single case needs none

    false_accepts, accepts, cuts = roc_curve(same_author, scores, drop_intermediate=False)
    # The first cut accepts nothing and the last everything: neither lies between two scores.
    imbalance = np.abs(false_accepts - (1 - accepts))[1:-1]
    if not imbalance.size:
        return float(cuts[-1])
    best = 1 + int(imbalance.argmin())
    return (float(cuts[best]) + float(cuts[best + 1])) / 2
