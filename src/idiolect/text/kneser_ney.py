"""Many interpolated Kneser-Ney n-gram models (Chen & Goodman, 1999), built and read together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

START, END = 0, 1  # the codes before and after a sentence
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
CELLS = 1 << 21  # tokens times models at once
Stream = NDArray[np.uint32]  # the codes of tokens, with END after each sentence
Keys = NDArray[np.uint64]


def _keys(stream: Stream, order: int) -> Iterator[tuple[Keys, Keys]]:
    """For n from 1: a key for the n - 1 tokens before each token, and one for those with it."""
    places = np.arange(len(stream))
    opens = np.r_[True, stream[:-1] == END][: len(stream)]
    depth = places - np.maximum.accumulate(places * opens)
    context = np.zeros(len(stream), np.uint64)
    for back in range(1, order + 1):
        yield context, context * MULTIPLIER + stream
        earlier = np.where(depth >= back, np.roll(stream, back), START)
        context = (context + earlier + 1) * MULTIPLIER
        context ^= context >> 32


class _Table:
    """A number for some pairs of a key and a model, and zero for the rest."""

    def __init__(
        self,
        keys: Keys,
        rows: NDArray[np.intp],
        models: NDArray[np.intp],
        values: NDArray[np.float32],
        width: int,
    ) -> None:
        self.index = pd.Index(keys)
        # The last row is empty, and is the one that an unknown key finds.
        self.values = scipy.sparse.csr_array((values, (rows, models)), (len(keys) + 1, width))

    def __getitem__(self, keys: Keys) -> NDArray[np.float32]:
        return np.asarray(self.values[self.index.get_indexer(keys)].toarray())


class KneserNey:
    """A model for each stream. Under the unigrams lies a uniform choice among `vocabulary`."""

    def __init__(
        self, streams: Sequence[Stream], order: int, discount: float, vocabulary: int
    ) -> None:
        self.order, self.vocabulary, self.width = order, vocabulary, len(streams)
        self.levels: list[tuple[_Table, _Table]] = []
        owners = np.repeat(np.arange(self.width), [*map(len, streams)])
        # The longest n-grams count every place. A shorter one counts each longer one that it ends.
        places = np.arange(len(owners))
        for contexts, ngrams in reversed([*_keys(np.concatenate(streams), order)]):
            rows, keys = pd.factorize(ngrams[places])
            cells, distinct = pd.factorize(rows * self.width + owners[places])
            counts, one_place = np.bincount(cells), np.empty(len(distinct), np.intp)
            one_place[cells] = places
            places, (rows, models) = one_place, np.divmod(distinct, self.width)
            context_rows, context_keys = pd.factorize(contexts[places])
            groups, _ = pd.factorize(context_rows * self.width + models)
            kept = ((counts - discount) / np.bincount(groups, counts)[groups]).astype(np.float32)
            # Summed over a context, what its n-grams keep is what does not go to shorter ones.
            self.levels.insert(
                0,
                (
                    _Table(keys, rows, models, kept, self.width),
                    _Table(context_keys, context_rows, models, kept, self.width),
                ),
            )

    def log_probabilities(self, stream: Stream) -> NDArray[np.float32]:
        """The natural logarithm for each token, under each model."""
        probabilities = np.full((len(stream), self.width), 1 / self.vocabulary, np.float32)
        alive = np.arange(len(stream))
        for (of_ngram, of_context), (contexts, ngrams) in zip(
            self.levels, _keys(stream, self.order), strict=True
        ):
            # A context that no model has seen is in no longer one either.
            alive = alive[of_context.index.get_indexer(contexts[alive]) >= 0]
            shorter = probabilities[alive] * (1 - of_context[contexts[alive]])
            probabilities[alive] = of_ngram[ngrams[alive]] + shorter
        return np.log(probabilities)

    def totals(self, streams: Sequence[Stream]) -> NDArray[np.float64]:
        """The log probability of each stream, under each model."""
        tokens = np.concatenate(streams)
        owners = np.repeat(np.arange(len(streams)), [*map(len, streams)])
        totals, step = np.zeros((len(streams), self.width)), max(1, CELLS // self.width)
        for start in range(0, len(tokens), step):
            before = min(start, self.order)  # read again, as the first tokens' context
            found = self.log_probabilities(tokens[start - before : start + step])[before:]
            rows, firsts = np.unique(owners[start : start + step], return_index=True)
            totals[rows] += np.add.reduceat(found, firsts, dtype=np.float64)
        return totals
