"""A text's tokens as numbers, found in a few passes over its characters so that books are quick.

The tokens are words, marks, runs of line breaks and runs of spaces. In a script without spaces each
character is a word. A stored model holds these numbers, so they are part of its format.
"""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.words import UNSPACED
from idiolect.text.kneser_ney import END

Codes = NDArray[np.uint32]
# The kinds of character. The first three make up words.
UNSEEN, LOWER, UPPER, DIGIT, UNSPACED_LETTER, JOINER, MARK, FULL_STOP, BREAK, SPACE = range(10)
CAPITALS = 10  # the kind of a word that is all in capitals
FULL_STOPS = ".!?\u037e\u0589\u061f\u06d4\u0964\u1362\u3002\uff01\uff1f"
PLACE_VALUES = np.array([zlib.crc32(bytes([place])) | 1 for place in range(256)], np.uint32)
# Filled in as characters are met.
_KINDS, _LOWERED = np.zeros(0x110000, np.uint8), np.zeros(0x110000, np.uint32)


def characters(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", errors="replace"), np.uint32)


def _kind(character: str) -> int:
    if character.isspace():
        return BREAK if character == "\n" else SPACE
    if re.match(UNSPACED, character):
        return UNSPACED_LETTER
    if character.isalnum() or unicodedata.category(character).startswith("M"):
        return DIGIT if character.isdigit() else UPPER if character.isupper() else LOWER
    if character in "'\u2019\u200c\u200d":
        return JOINER
    return FULL_STOP if character in FULL_STOPS else MARK


def _kinds(points: Codes) -> NDArray[np.uint8]:
    if (kinds := _KINDS.take(points)).all():
        return kinds
    for point in np.unique(points[kinds == UNSEEN]).tolist():
        _LOWERED[point] = ord(chr(point).lower()[0])
        _KINDS[point] = _kind(chr(point))
    return _KINDS.take(points)


@dataclass(frozen=True)
class CodedText:
    written: Codes
    lowered: Codes
    kinds: NDArray[np.uint8]  # of each token's first character, or CAPITALS

    @staticmethod
    def of(text: str) -> CodedText:
        return CodedText.with_places(text)[0]

    @staticmethod
    def word_starts(text: str) -> NDArray[np.intp]:
        """Where in the text each of its `words` begins."""
        tokens, starts, _ = CodedText.with_places(text)
        return starts[tokens.is_word]

    @staticmethod
    def with_places(text: str) -> tuple[CodedText, NDArray[np.intp], NDArray[np.intp]]:
        """With the start and the end of each token."""
        points = characters(f" {text} ")
        kinds = _kinds(points)
        in_word = kinds <= DIGIT
        in_word[1:-1] |= (kinds[1:-1] == JOINER) & in_word[:-2] & in_word[2:]
        goes_on = in_word[1:-1] & in_word[:-2] | (kinds[1:-1] >= BREAK) & (
            kinds[1:-1] == kinds[:-2]
        )
        goes_on[:1] = False
        points, kinds, starts = points[1:-1], kinds[1:-1], np.flatnonzero(~goes_on)
        if not len(starts):
            return CodedText(points, points, kinds), starts, starts
        lengths = np.diff(starts, append=len(points))
        places = np.arange(len(points)).astype(np.uint8) - starts.astype(np.uint8).repeat(lengths)
        values, first = PLACE_VALUES.take(places), kinds[starts]
        is_token = (first != SPACE) | (lengths > 1)
        written, lowered = (
            np.add.reduceat(values * case, starts, dtype=np.uint32)[is_token]
            for case in (points, _LOWERED.take(points))
        )
        second = kinds.take(starts + 1, mode="clip")
        first[(first == UPPER) & ((lengths == 1) | (second == UPPER))] = CAPITALS
        ends = starts + lengths
        return CodedText(written, lowered, first[is_token]), starts[is_token], ends[is_token]

    @property
    def is_word(self) -> NDArray[np.bool_]:
        return np.asarray((self.kinds <= UNSPACED_LETTER) | (self.kinds == CAPITALS))

    @property
    def words(self) -> Codes:
        """In lower case."""
        return self.lowered[self.is_word]

    def masked(self, kept: Codes, cased: bool = True) -> Codes:
        """Text distortion (Stamatatos, 2017): a word that is not `kept` shows only whether it is in
        lower case, capitalised, in capitals or a number."""
        hidden = self.is_word & ~pd.Index(self.lowered).isin(kept)
        return np.where(
            hidden, self.kinds + np.uint32(END + 1), self.written if cased else self.lowered
        )

    def in_sentences(self, codes: Codes) -> Codes:
        """A code for each token, with END after each sentence."""
        ends = (self.kinds == FULL_STOP) | (self.kinds == BREAK)
        return np.insert(codes, np.r_[np.flatnonzero(ends[:-1] & ~ends[1:]) + 1, len(codes)], END)


def outline(text: str) -> Codes:
    """Its marks, spacing and capitals, with one sign for each run of small letters or of digits."""
    kinds = _kinds(points := characters(text))
    kinds = np.where(kinds == UNSPACED_LETTER, LOWER, kinds)
    goes_on = np.r_[False, kinds[1:] == kinds[:-1]][: len(kinds)] & (
        (kinds == LOWER) | (kinds == DIGIT)
    )
    return np.asarray(np.where(kinds <= DIGIT, kinds, points)[~goes_on], np.uint32)


def widespread(texts: Iterable[CodedText], count: int) -> Codes:
    """The words that occur in most texts; among equals, the more frequent."""
    codes, weights = [np.empty(0, np.uint32)], [np.empty(0)]
    for text in texts:
        distinct, counts = np.unique(text.words, return_counts=True)
        codes.append(distinct)
        weights.append(1 + counts / max(1, int(counts.sum())))
    distinct, places = np.unique(np.concatenate(codes), return_inverse=True)
    totals = np.bincount(places, np.concatenate(weights))
    return distinct[np.argsort(-totals, kind="stable")[:count]]
