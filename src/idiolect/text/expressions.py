"""Naming a text's n-grams by the words and marks that they cover, so that a reader can find them.

An expression is a word, a mark, or a run of a few. A masked word in one is written as `[word]`.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.text import coded
from idiolect.text.coded import CodedText, Codes, characters
from idiolect.text.ngrams import slots_of
from idiolect.text.samples import CHARACTERS, MASKED, WORDS, Features

PLAIN_WORD = "[word]"
MASKS = {
    coded.LOWER: PLAIN_WORD,
    coded.UNSPACED_LETTER: PLAIN_WORD,
    coded.UPPER: "[Word]",
    coded.CAPITALS: "[WORD]",
    coded.DIGIT: "[number]",
}
Places = NDArray[np.intp]


def _runs(count: int, longest: int) -> tuple[Places, Places]:
    """The first and the last place of each n-gram, in the order of `slots_of`."""
    firsts = [np.arange(max(0, count - more)) for more in range(longest)]
    return np.concatenate(firsts), np.concatenate([own + more for more, own in enumerate(firsts)])


class Expressions:
    """Of one text. With `kept`, every other word is masked."""

    def __init__(self, text: str, kept: Codes | None = None) -> None:
        self.text, self.kept = text, kept
        self.tokens, self.starts, self.ends = CodedText.with_places(text)
        self.written = [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
        if kept is not None:
            for place in np.flatnonzero(self.tokens.masked(kept) != self.tokens.written):
                self.written[place] = MASKS[self.tokens.kinds[place]]

    def name(self, first: int, last: int) -> str:
        """A plain masked word at either end says nothing, so `[word] ;` counts as `;`."""
        while first < last and self.written[first] == PLAIN_WORD:
            first += 1
        while first < last and self.written[last] == PLAIN_WORD:
            last -= 1
        later = (
            self.text[self.ends[place - 1] : self.starts[place]] + self.written[place]
            for place in range(first + 1, last + 1)
        )
        return self.written[first] + "".join(later)

    def _names(self, firsts: Places, lasts: Places) -> Sequence[str]:
        runs, rows = np.unique(np.c_[firsts, lasts], axis=0, return_inverse=True)
        return [*np.array([self.name(*run) for run in runs.tolist()], object)[rows.ravel()]]

    def of_ngrams(self, features: Features) -> pd.DataFrame:
        """Each occurrence of an n-gram, as its `slot` and its `expression`."""
        tokens, count = self.tokens, len(self.written)
        if features == "frequencies":
            slots, firsts = slots_of(tokens.words), np.flatnonzero(tokens.is_word)
            lasts = firsts
        elif features == "characters":
            slots = slots_of(characters(self.text), CHARACTERS)
            firsts, lasts = _runs(len(self.text), CHARACTERS)
            # A single space is no token: it goes with the token that the n-gram also covers.
            firsts = self.ends.searchsorted(firsts, "right").clip(max=count - 1)
            lasts = np.maximum(firsts, self.starts.searchsorted(lasts, "right") - 1)
        else:
            longest = WORDS if self.kept is None else MASKED
            slots = slots_of(
                tokens.written if self.kept is None else tokens.masked(self.kept), longest
            )
            firsts, lasts = _runs(count, longest)
        return pd.DataFrame({"slot": slots, "expression": self._names(firsts, lasts)})
