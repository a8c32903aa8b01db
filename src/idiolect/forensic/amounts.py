"""Giving every candidate equally much known text, since more is an advantage under any method."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idiolect.corpus.words import count_words, in_windows, spread_windows
from idiolect.evaluation.sides import Side

MOST_DRAWS = 16
UNEQUAL = 3  # times as long a text, or as much text, as another candidate has
ALIKE, SEVERAL = 1.2, 3
SHORTEST_WINDOW = 50  # words
LONG_ENOUGH = 10_000  # words; a text that is longer still has no advantage


def window_words(lengths: Sequence[Sequence[int]]) -> list[int | None]:
    """For each candidate, the length to which her texts are cut, or None.

    From several texts each, a method learns what length does, so only a great difference counts.
    """
    usual = [float(np.median(texts)) for texts in lengths]
    if min(map(len, lengths)) < SEVERAL:
        return [max(SHORTEST_WINDOW, round(min(usual)))] * len(usual)
    window = max(SHORTEST_WINDOW, round(min(usual) * UNEQUAL / 2))
    return [window if min(words, LONG_ENOUGH) >= 2 * window else None for words in usual]


def _spread(items: Any, most: int) -> list[Any]:
    return [items[n] for n in np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]


def some_windows(text: str, length: int, words: int | None, most: int) -> list[str]:
    return [text] if words is None or length <= ALIKE * words else spread_windows(text, words, most)


def draws_of(candidates: Sequence[Sequence[Sequence[int]]]) -> list[NDArray[np.intp]]:
    """Each candidate is her documents, and each of those its windows. A draw takes a window from as
    many of each one's documents as the poorest has. Together the draws use the rest by turns."""
    count = min(map(len, candidates))
    needed = max(math.ceil(sum(map(len, documents)) / count) for documents in candidates)
    draws = np.empty((min(MOST_DRAWS, needed), len(candidates), count), np.intp)
    for row, documents in enumerate(candidates):
        # In a fixed random order, so that a draw is not all of one period or topic.
        order = np.random.default_rng(0).permutation(len(documents))
        turns, places = np.divmod(np.arange(len(draws) * count), len(documents))
        taken = [
            documents[n][turn % len(documents[n])]
            for n, turn in zip(order[places], turns, strict=True)
        ]
        draws[:, row] = np.reshape(taken, (len(draws), count))
    return list(draws)


@dataclass(frozen=True)
class Windows:
    """The candidates' documents, cut to about one length."""

    texts: list[str]
    of_documents: list[list[list[int]]]  # by candidate and document: positions in `texts`

    @staticmethod
    def of(candidates: Sequence[Sequence[str]], lengths: Sequence[Sequence[int]]) -> Windows:
        widths, count = window_words(lengths), min(map(len, candidates))
        texts: list[str] = []
        positions: list[list[list[int]]] = []
        for documents, sizes, words in zip(candidates, lengths, widths, strict=True):
            most = math.ceil(MOST_DRAWS * count / len(documents))
            positions.append([])
            for document, size in zip(documents, sizes, strict=True):
                windows = some_windows(document, size, words, most)
                positions[-1].append([*range(len(texts), len(texts) + len(windows))])
                texts += windows
        return Windows(texts, positions)


def in_portions(texts: Side, words: int) -> list[Side]:
    """Of at least about so many words each, spread over the texts. Under twice as many make one."""
    windows = [w for text in texts for w in _spread(in_windows(text, words), MOST_DRAWS)]
    sizes = np.array([*map(count_words, windows)])
    total = max(1, int(sizes.sum()))
    count = max(1, min(len(windows), total // words))
    numbers = np.minimum(count - 1, (sizes.cumsum() - sizes / 2) * count // total)
    return [
        [windows[n] for n in np.flatnonzero(numbers == number)]
        for number in _spread(np.unique(numbers), MOST_DRAWS)
    ]
