"""Repeats, drafts and shared passages. A copy is no evidence of style, so it is taken out."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from idiolect.evaluation.sides import Side
from idiolect.text.coded import CodedText, Codes

PASSAGE_WORDS, PHRASE_WORDS = 10, 4
# A text is a copy or a draft of one that has this share of its phrases, which outlasts a change
# to a quarter of its words, at random. Texts that were written apart share under a tenth.
COPIED_SHARE, FEWEST_PHRASES = 0.3, PASSAGE_WORDS - PHRASE_WORDS + 1
NEW_IN_A_DRAFT = 30  # words in a row; fewer are taken for a rewording
MOST_HOLDERS = 50  # a phrase that more texts have is the language's
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
Hashes = NDArray[np.uint64]
Marks = NDArray[np.bool_]


def runs(words: Codes, length: int) -> Hashes:
    """A number for the run of so many words that starts at each word."""
    count = max(0, len(words) - length + 1)
    hashes = np.zeros(count, np.uint64)
    for place in range(length if count else 0):
        hashes += words[place : place + count]
        hashes *= MULTIPLIER
    return hashes


def _covered(starts: Marks, length: int, words: int) -> Marks:
    return np.convolve(starts, np.ones(length, bool)) if len(starts) else np.zeros(words, bool)


def _without(text: str, copied: Marks, least: int = PASSAGE_WORDS) -> str:
    """The stretches between the copied words, but for those too short to be more than an edit."""
    if not copied.any():
        return text
    starts = [0, *CodedText.word_starts(text)[1:].tolist(), len(text)]
    edges = [0, *(np.flatnonzero(np.diff(copied)) + 1).tolist(), len(copied)]
    return " ".join(
        text[starts[start] : starts[end]].strip()
        for start, end in pairwise(edges)
        if not copied[start] and end - start >= least
    )


class RunIndex:
    """Which of many texts have each run of so many words."""

    def __init__(self, texts: Sequence[Codes], length: int) -> None:
        found = [np.unique(runs(words, length)) for words in texts]
        self.length, self.sizes = length, np.array([*map(len, found)], np.int64)
        hashes = np.concatenate([np.empty(0, np.uint64), *found])
        order = np.argsort(hashes)
        self.hashes = hashes[order]
        self.holders = np.repeat(np.arange(len(found), dtype=np.int32), self.sizes)[order]

    def matches(self, hashes: Hashes) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """For each match, its position among these hashes and the text that has it."""
        starts = self.hashes.searchsorted(hashes)
        counts = self.hashes.searchsorted(hashes, "right") - starts
        rows = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        return np.repeat(np.arange(len(hashes)), counts), self.holders[rows]

    def covered(self, words: Codes, by: Marks) -> Marks:
        """Those of the words that lie in a run which one of some texts has."""
        places, holders = self.matches(hashes := runs(words, self.length))
        starts = np.bincount(places[by[holders]], minlength=len(hashes)) > 0
        return _covered(starts, self.length, len(words))

    def shared(self) -> csr_array:
        """For each two texts, the number of runs that both have."""
        firsts = np.r_[True, self.hashes[1:] != self.hashes[:-1]][: len(self.hashes)]
        kinds = np.cumsum(firsts, dtype=np.int32) - 1
        counts = np.bincount(kinds)
        used = ((counts > 1) & (counts <= MOST_HOLDERS))[kinds]
        distinct, columns = np.unique(kinds[used], return_inverse=True)
        cells = np.ones(len(columns), np.int32), (self.holders[used], columns)
        held = csr_array(cells, (len(self.sizes), len(distinct)))
        return csr_array(held @ held.T)


def _is_copied(shared: NDArray[np.integer] | int, size: NDArray[np.integer] | int) -> Marks:
    return np.asarray(shared >= np.maximum(FEWEST_PHRASES, COPIED_SHARE * size))


class Copies:
    """What other texts share with these. Case, spacing and punctuation make no difference."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.words = texts, [CodedText.of(text).words for text in texts]

    @cached_property
    def _phrases(self) -> RunIndex:
        return RunIndex(self.words, PHRASE_WORDS)

    @cached_property
    def _passages(self) -> RunIndex:
        return RunIndex(self.words, PASSAGE_WORDS)

    def relatives(self, text: str) -> tuple[set[int], set[int]]:
        """The positions of the texts that hold most of this one, and of those that it holds."""
        phrases = np.unique(runs(CodedText.of(text).words, PHRASE_WORDS))
        shared = np.bincount(self._phrases.matches(phrases)[1], minlength=len(self.texts))
        holding, held = (_is_copied(shared, size) for size in (len(phrases), self._phrases.sizes))
        if len(phrases) < FEWEST_PHRASES:
            holding = held = np.array([other == text for other in self.texts], bool)
        return set(np.flatnonzero(holding).tolist()), set(np.flatnonzero(held).tolist())

    def stripped(self, text: str, ignoring: Collection[int] = ()) -> str:
        """Without the passages of these texts, and without the phrases of those that it holds."""
        words, every = CodedText.of(text).words, np.arange(len(self.texts))
        counted = ~np.isin(every, list(ignoring))
        copied = self._passages.covered(words, counted)
        if held := set.union(*self.relatives(text)) - set(ignoring):
            copied |= self._phrases.covered(words, np.isin(every, list(held)))
        return _without(text, copied)

    def shared_words(self, owners: Sequence[int]) -> list[tuple[int, int, int]]:
        """Each two owners who have a passage in common, and about its words; the most first."""
        whose, count = np.asarray(owners), max(owners, default=0) + 1
        shared = RunIndex(self.words, PASSAGE_WORDS).shared().tocoo()
        cells = shared.data, (whose[shared.row], whose[shared.col])
        found = triu(csr_array(cells, (count, count)), 1).tocoo()
        rows = np.c_[found.row, found.col, found.data + PASSAGE_WORDS - 1]
        return [(a, b, words) for a, b, words in rows[np.argsort(-found.data)].tolist()]

    def _repeated(self, order: list[int], owners: NDArray[np.integer]) -> dict[int, Marks]:
        """The words of each passage that came earlier, or that another owner has too."""
        found = [runs(self.words[row], PASSAGE_WORDS) for row in order]
        hashes, ends = np.concatenate(found), np.cumsum([*map(len, found)])
        ordered = np.sort(hashes)
        recurring = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
        nearest = np.r_[recurring, np.uint64(0)][recurring.searchsorted(hashes)]
        places = np.flatnonzero(nearest == hashes)
        _, firsts, kinds = np.unique(hashes[places], return_index=True, return_inverse=True)
        whose = owners[order][ends.searchsorted(places, "right")]
        disputed = np.bincount(kinds, whose != whose[firsts][kinds]) > 0
        starts = np.zeros(len(hashes), bool)
        starts[places] = True
        starts[places[firsts[~disputed]]] = False
        return {
            row: _covered(own, PASSAGE_WORDS, len(self.words[row]))
            for row, own in zip(order, np.split(starts, ends[:-1]), strict=True)
        }

    def without_repeats(self, owners: Sequence[int]) -> list[str]:
        """Each text with what is its own, which may be nothing.

        Of an owner's copies the shortest stays, since a longer one may hold others' words as well.
        What two owners share is neither's.
        """
        if not self.texts:
            return []
        every, whose = np.arange(len(self.texts)), np.asarray(owners)
        order = sorted(every.tolist(), key=lambda row: (len(self.words[row]), self.texts[row]))
        copied, turns = self._repeated(order, whose), np.argsort(order)
        shared, sizes = self._phrases.shared().tocoo(), self._phrases.sizes
        drafts = _is_copied(shared.data, np.minimum(sizes[shared.row], sizes[shared.col]))
        drafts &= (turns[shared.row] > turns[shared.col]) | (whose[shared.row] != whose[shared.col])
        least = dict.fromkeys(shared.row[drafts].tolist(), NEW_IN_A_DRAFT)
        for row, other in zip(shared.row[drafts], shared.col[drafts], strict=True):
            own, theirs = (runs(self.words[n], PHRASE_WORDS) for n in (row, other))
            copied[row] |= _covered(np.isin(own, theirs), PHRASE_WORDS, len(self.words[row]))
        return [
            _without(t, copied[row], least.get(row, PASSAGE_WORDS))
            for row, t in enumerate(self.texts)
        ]


def distinct(side: Side) -> list[str]:
    """One writer's texts, each passage once."""
    texts = list(dict.fromkeys(side))
    return [*filter(None, Copies(texts).without_repeats([0] * len(texts)))]


def _may_repeat(texts: Side) -> bool:
    """A quick look, which clears most cases."""
    words = [CodedText.of(text).words for text in texts]
    passages, phrases = ([runs(own, n) for own in words] for n in (PASSAGE_WORDS, PHRASE_WORDS))
    repeats = [sum(map(len, r)) - len(np.unique(np.concatenate(r))) for r in (passages, phrases)]
    fewest = min(len(np.unique(own)) for own in phrases)
    return bool(len(set(texts)) < len(texts) or repeats[0] or _is_copied(repeats[1], fewest))


def apart(a: Side, b: Side) -> tuple[list[str], list[str]]:
    """Two sides in which nothing recurs. A text on both stays only on a side of nothing else."""
    if not a or not b or not _may_repeat([*a, *b]):
        return list(a), list(b)
    of_b = Copies(b)
    related = [of_b.relatives(text) for text in a]
    held_a = {row for row, (holding, _) in enumerate(related) if holding}
    held_b = set[int]().union(*(held for _, held in related))
    if len(held_a) == len(a):
        rest = [t for row, t in enumerate(b) if not any(row in x or row in y for x, y in related)]
        return apart(a, rest) if rest and len(rest) < len(b) else ([], [])
    if len(held_b) == len(b):
        return apart(b, a)[::-1]
    of_a = Copies(a)
    own_a = distinct([of_b.stripped(text) for row, text in enumerate(a) if row not in held_a])
    return own_a, distinct([of_a.stripped(text) for row, text in enumerate(b) if row not in held_b])
