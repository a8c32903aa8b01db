"""Sides as vectors about a population's mean, for questions that compare all with all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from idiolect.errors import IdiolectError
from idiolect.evaluation.sides import LoadedEmbedder, Side, side_vectors
from idiolect.forensic.scorers import AnyMethod, Vectors
from idiolect.methods.comparing import Untrained
from idiolect.text import ngrams
from idiolect.text.coded import CodedText, Codes, characters, outline
from idiolect.text.datasets import unit_rows

MANY, SAMPLED, SIDES_AT_ONCE = 50, 3000, 256
CELLS, NARROWEST, WIDEST = 1 << 27, 1 << 11, 1 << 15  # of one space's vectors


class Kind(NamedTuple):
    codes: Callable[[str], Codes]
    longest: int  # n-gram
    weight: float
    narrower: int = 1  # times, as it has fewer distinct n-grams


KINDS = {
    "words": Kind(lambda text: CodedText.of(text).written, 2, 0.8),
    "characters": Kind(characters, 4, 1),
    "outline": Kind(outline, 4, 1, 4),
}


def counted(kind: Kind, texts: Sequence[str]) -> csr_array:
    return ngrams.stacked([ngrams.root_frequencies(kind.codes(t), kind.longest, 1) for t in texts])


def require_vectors(method: AnyMethod) -> None:
    if not (
        method.name == "auto"
        if isinstance(method, Untrained)
        else isinstance(method, LoadedEmbedder)
    ):
        raise IdiolectError("This compares vectors, so it takes `auto` or a model that embeds.")


class Spaces:
    """One for each kind of n-gram, weighted by rarity, and one for a trained model's vectors.

    N-grams are added into a fixed number of places, with random signs (the hashing trick). There
    are fewer places the more sides have to be held at once.
    """

    def __init__(self, method: AnyMethod, population: Sequence[Side], held: int = 1) -> None:
        require_vectors(method)
        self.model = None if isinstance(method, Untrained) else method
        self.width = min(WIDEST, max(NARROWEST, 1 << (CELLS // held).bit_length() - 1))
        self.weights = [kind.weight for kind in KINDS.values()] + [1.0] * (self.model is not None)
        if len(population) < MANY:  # few sides say little of which outlines are rare
            self.weights[[*KINDS].index("outline")] /= 2
        sample = population[:: 1 + (len(population) - 1) // SAMPLED]
        self.rarities, self.centres = list[Vectors](), list[Vectors]()
        for kind in KINDS.values():
            having = np.zeros(ngrams.SLOTS, np.float32)
            for side in sample:
                having[ngrams.slots_of(kind.codes(" ".join(side)), kind.longest)] += 1
            # What one side alone has is noise, but among few sides too little would be left.
            useful = having > 1 if MANY <= len(population) <= SAMPLED else 1
            self.rarities.append(useful * (1 + np.log(len(sample) / having.clip(1))))
        batches = (sample[n : n + SIDES_AT_ONCE] for n in range(0, len(sample), SIDES_AT_ONCE))
        sums = ([rows.sum(axis=0) for rows in self._uncentred(some)] for some in batches)
        self.centres = [sum(parts) / len(sample) for parts in zip(*sums, strict=True)]

    def _uncentred(self, sides: Sequence[Side]) -> list[Vectors]:
        """A side is the mean of its documents."""
        texts, found = [text for side in sides for text in side], []
        sizes = np.array([*map(len, sides)])
        for kind, rarity in zip(KINDS.values(), self.rarities, strict=True):
            rows, width = counted(kind, texts), self.width // kind.narrower
            document = np.repeat(np.arange(len(texts)), np.diff(rows.indptr))
            values = rows.data * rarity[rows.indices]
            lengths = np.sqrt(np.bincount(document, values**2, len(texts))) * sizes.repeat(sizes)
            values = (
                values
                / (lengths[document] + 1e-9)
                * np.where(rows.indices < ngrams.SLOTS // 2, 1, -1)
            )
            places = np.arange(len(sides)).repeat(sizes)[document] * width + rows.indices % width
            added = np.bincount(places, values, len(sides) * width)
            found.append(added.reshape(-1, width).astype(np.float32))
        return found + ([side_vectors(self.model, sides)] if self.model else [])

    def vectors(self, sides: Sequence[Side]) -> list[Vectors]:
        """In each space, a unit vector for each side."""
        return [
            unit_rows(rows - centre)
            for rows, centre in zip(self._uncentred(sides), self.centres, strict=True)
        ]
