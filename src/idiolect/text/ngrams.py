"""Counting the n-grams of texts of any length and script, in slots that are the same everywhere.

A stored model holds these slots, so the way that they are numbered is part of its format.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from idiolect.corpus.words import WORD_OR_MARK
from idiolect.text.kneser_ney import END

SLOT_BITS = 22
SLOTS = 1 << SLOT_BITS
MULTIPLIER = np.uint32(0x9E3779B1)
# A text is counted in blocks of about so many tokens. Without them the longest books would look
# alike, for sharing rare words that a shorter one has had no room for.
BLOCK_TOKENS = 12_000
TOKEN = re.compile(rf"{WORD_OR_MARK.pattern}|\n+| {{2,}}")
SENTENCE_ENDS = frozenset(".!?\n\u037e\u0589\u061f\u06d4\u0964\u1362\u3002\uff01\uff1f")
Codes = NDArray[np.uint32]
Row = tuple[NDArray[np.int32], NDArray[np.float32]]  # the slots that a text has, and their values
NOTHING: Row = np.empty(0, np.int32), np.empty(0, np.float32)


def codes_of(tokens: Iterable[str]) -> Codes:
    return np.array([zlib.crc32(token.encode(errors="replace")) for token in tokens], np.uint32)


def slots_of(codes: Codes) -> NDArray[np.int32]:
    return (codes * MULTIPLIER >> 32 - SLOT_BITS).astype(np.int32)


def ngrams(codes: Codes, longest: int) -> Codes:
    """A code for each run of 1 to `longest` codes."""
    runs = [codes]
    for skipped in range(1, longest):
        mixed = runs[-1][:-1] * MULTIPLIER
        runs.append((mixed ^ mixed >> 15) * MULTIPLIER + codes[skipped:])
    return np.concatenate(runs)


def shape_of(token: str) -> str:
    """What stands for a masked word. A mark or a space stays as it is."""
    if not token[0].isalnum():
        return token
    return (
        "0"
        if token[0].isdigit()
        else "A*"
        if token.isupper()
        else "Aa*"
        if token[0].isupper()
        else "a*"
    )


@dataclass(frozen=True)
class Tokens:
    """A text's words, marks, paragraph breaks and runs of spaces."""

    types: NDArray[np.int32]  # for each token, its position in the arrays below
    written: Codes
    lowered: Codes
    shapes: Codes
    is_word: NDArray[np.bool_]
    ends_sentence: NDArray[np.bool_]

    @staticmethod
    def of(text: str) -> Tokens:
        types, distinct = pd.factorize(np.array(TOKEN.findall(text), object))
        return Tokens(
            types.astype(np.int32),
            codes_of(distinct),
            codes_of(map(str.lower, distinct)),
            codes_of(map(shape_of, distinct)),
            np.array([token[0].isalnum() for token in distinct], bool),
            np.array([token[0] in SENTENCE_ENDS for token in distinct], bool),
        )

    def masked(self, kept: Codes, cased: bool = True) -> Codes:
        """Text distortion (Stamatatos, 2017): a word that is not `kept` leaves only its shape."""
        shown = self.written if cased else self.lowered
        return np.where(np.isin(self.lowered, kept), shown, self.shapes)[self.types]

    def in_sentences(self, codes: Codes) -> Codes:
        """With END after each sentence."""
        ends = self.ends_sentence[self.types]
        places = np.flatnonzero(ends[:-1] & ~ends[1:]) + 1
        return np.insert(codes, np.r_[places, len(codes)], END)

    def word_frequencies(self) -> Row:
        """Of the words in lower case, relative to all the words."""
        words = self.lowered[self.types[self.is_word[self.types]]]
        slots, counts = np.unique(slots_of(words), return_counts=True)
        return slots, (counts / max(1, len(words))).astype(np.float32)


def widespread(texts: Iterable[Tokens], count: int) -> Codes:
    """The words that occur in most texts; among equals, the more frequent."""
    codes, weights = [np.empty(0, np.uint32)], [np.empty(0)]
    for text in texts:
        words = text.lowered[text.types[text.is_word[text.types]]]
        distinct, counts = np.unique(words, return_counts=True)
        codes.append(distinct)
        weights.append(1 + counts / max(1, len(words)))
    distinct, places = np.unique(np.concatenate(codes), return_inverse=True)
    return distinct[
        np.argsort(-np.bincount(places, np.concatenate(weights)), kind="stable")[:count]
    ]


def characters(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", errors="replace"), np.uint32)


def root_frequencies(codes: Codes, longest: int, tokens: int) -> Row:
    """The square roots of the n-grams' relative frequencies, which make a unit vector.

    A text of many `tokens` gets the normalised sum of its blocks' vectors.
    """
    if not len(codes):
        return NOTHING
    blocks = np.array_split(codes, max(1, round(tokens / BLOCK_TOKENS)))
    counted = [np.unique(slots_of(ngrams(block, longest)), return_counts=True) for block in blocks]
    slots, roots = counted[0][0], np.sqrt(counted[0][1])
    if len(blocks) > 1:
        slots, places = np.unique(np.concatenate([s for s, _ in counted]), return_inverse=True)
        roots = np.bincount(places, np.sqrt(np.concatenate([counts for _, counts in counted])))
    return slots, (roots / np.linalg.norm(roots)).astype(np.float32)


def stacked(rows: Sequence[Row]) -> sparse.csr_array:
    slots, values = map(np.concatenate, zip(NOTHING, *rows, strict=True))
    starts = np.cumsum([0, *(len(row[0]) for row in rows)]).astype(np.int32)
    return sparse.csr_array((values, slots, starts), (len(rows), SLOTS))


def commonest(rows: sparse.csr_array, count: int) -> NDArray[np.intp]:
    """The slots with the largest sums."""
    sums = np.bincount(rows.indices, rows.data)
    used = np.flatnonzero(sums)
    return used[np.argsort(-sums[used], kind="stable")[:count]]


def selecting(slots: NDArray[np.intp]) -> Callable[[sparse.csr_array], sparse.csr_array]:
    """As `rows[:, slots]`, without going through all the slots at each call."""
    columns = np.full(SLOTS, -1, np.int32)
    columns[slots] = np.arange(len(slots))

    def select(rows: sparse.csr_array) -> sparse.csr_array:
        places = columns[rows.indices]
        kept = np.flatnonzero(places >= 0)
        starts = kept.searchsorted(rows.indptr).astype(np.int32)
        return sparse.csr_array(
            (rows.data[kept], places[kept], starts), (rows.shape[0], len(slots))
        )

    return select
