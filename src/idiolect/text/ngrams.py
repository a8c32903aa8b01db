"""Counting the n-grams of texts of any length and script, in slots that are the same everywhere.

A stored model holds these slots, so the way that they are numbered is part of its format.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from idiolect.text.coded import Codes

SLOT_BITS = 22
SLOTS = 1 << SLOT_BITS
MULTIPLIER = np.uint32(0x9E3779B1)
# A text is counted in blocks of about so many tokens. Without them the longest books would look
# alike, for sharing rare words that a shorter one has had no room for.
BLOCK_TOKENS = 12_000
Row = tuple[NDArray[np.int32], NDArray[np.float32]]  # the slots that a text has, and their values
NOTHING: Row = np.empty(0, np.int32), np.empty(0, np.float32)


def slots_of(codes: Codes, longest: int = 1) -> Codes:
    """Of each run of 1 to `longest` codes."""
    runs: list[NDArray[Any]] = [codes * MULTIPLIER]
    for skipped in range(1, longest):
        mixed = runs[-1][:-1] >> 15
        mixed ^= runs[-1][:-1]
        mixed *= MULTIPLIER
        mixed += codes[skipped:]
        runs.append(mixed * MULTIPLIER)
    return np.concatenate(runs) >> np.uint32(32 - SLOT_BITS)


def _starts(ordered: NDArray[Any]) -> NDArray[np.intp]:
    """Of each run of equal values."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


def counted(codes: Codes, longest: int = 1) -> Row:
    if not len(codes):
        return NOTHING
    slots = np.sort(slots_of(codes, longest))
    starts = _starts(slots)
    return slots[starts].astype(np.int32), np.diff(starts, append=len(slots)).astype(np.float32)


def root_frequencies(codes: Codes, longest: int, tokens: int) -> Row:
    """The square roots of the n-grams' relative frequencies, which make a unit vector.

    A text of many `tokens` gets the normalised sum of its blocks' vectors.
    """
    if not len(codes):
        return NOTHING
    blocks = np.array_split(codes, max(1, round(tokens / BLOCK_TOKENS)))
    slots, counts = map(np.concatenate, zip(*(counted(b, longest) for b in blocks), strict=True))
    roots = np.sqrt(counts)
    if len(blocks) > 1:
        # Sorting each count along with its slot is far quicker than finding their order.
        both = np.sort(slots.astype(np.int64) << 32 | counts.astype(np.int64))
        starts = _starts(slots := (both >> 32).astype(np.int32))
        slots, roots = slots[starts], np.add.reduceat(np.sqrt(both.astype(np.uint32)), starts)
    return slots, (roots / np.linalg.norm(roots)).astype(np.float32)


def stacked(rows: Sequence[Row]) -> scipy.sparse.csr_array:
    slots, values = map(np.concatenate, zip(NOTHING, *rows, strict=True))
    starts = np.cumsum([0, *(len(row[0]) for row in rows)]).astype(np.int32)
    return scipy.sparse.csr_array((values, slots, starts), (len(rows), SLOTS))


def commonest(rows: scipy.sparse.csr_array, count: int) -> NDArray[np.intp]:
    """The slots with the largest sums."""
    sums = np.bincount(rows.indices, rows.data)
    used = np.flatnonzero(sums)
    return used[np.argsort(-sums[used], kind="stable")[:count]]


def selecting(
    slots: NDArray[np.intp],
) -> Callable[[scipy.sparse.csr_array], scipy.sparse.csr_array]:
    """As `rows[:, slots]`, without going through all the slots at each call."""
    columns = np.full(SLOTS, -1, np.int32)
    columns[slots] = np.arange(len(slots))

    def select(rows: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
        places = columns.take(rows.indices)
        kept = np.flatnonzero(places >= 0)
        starts = kept.searchsorted(rows.indptr).astype(np.int32)
        return scipy.sparse.csr_array(
            (rows.data[kept], places[kept], starts), (rows.shape[0], len(slots))
        )

    return select
