"""The known or reference texts that a method without training compares with, counted once."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, Literal

import numpy as np
import scipy
from numpy.typing import NDArray

from idiolect.corpus.words import WORD
from idiolect.text import ngrams
from idiolect.text.coded import CodedText, Codes, characters, widespread
from idiolect.text.ngrams import Row

KEPT_WORDS = 200  # the rest are masked
# Of little text, fewer are kept. Or nearly all of its words would be, and few of any other text's.
TOKENS_A_KEPT_WORD = 200
WORDS, CHARACTERS, MASKED = 2, 4, 3  # the longest n-gram of each kind
REMEMBERED = 8192  # texts
FRAGMENT, FEWEST_HAVING = 3, 3  # words that stay in a row, and writers who use a word that stays
FILE = "samples.npz"
Features = Literal["frequencies", "words", "characters", "masked"]


def scrambled(texts: Sequence[str], writers: Sequence[int]) -> list[str]:
    """Texts with about the same short n-grams, from which no passage or rare word can be read.

    A word that few writers use gives way to a made-up one of its shape. Each text is then cut
    into fragments, and shuffled in an order that only the original text gives.
    """
    paired = zip(writers, texts, strict=True)
    uses = {(writer, word) for writer, text in paired for word in WORD.findall(text.lower())}
    having = Counter(word for _, word in uses)

    def one(text: str) -> str:
        random = Random(hashlib.sha256(text.encode(errors="replace")).digest())
        rare = [word for word in WORD.findall(text) if having[word.lower()] < FEWEST_HAVING]
        letters = [letter for word in rare for letter in word.lower()]

        def stand_in(word: re.Match[str]) -> str:
            if having[word[0].lower()] >= FEWEST_HAVING:
                return word[0]
            drawn = zip(word[0], random.choices(letters, k=len(word[0])), strict=True)
            return "".join(new.upper() if old.isupper() else new for old, new in drawn)

        text = WORD.sub(stand_in, text)
        edges = [0, *[word.start() for word in WORD.finditer(text)][FRAGMENT::FRAGMENT], None]
        fragments = [f"{text} "[start:end] for start, end in pairwise(edges)]
        return "".join(random.sample(fragments, len(fragments)))

    return [*map(one, texts)]


class Samples:
    """It holds only what a method asked for. Stored, that is counts and masked text."""

    def __init__(self, texts: Sequence[str], stored: dict[str, NDArray[Any]] | None = None) -> None:
        self.texts, self.arrays = texts, stored or {}
        remembered = REMEMBERED + len(texts)
        self.tokens = lru_cache(remembered)(CodedText.of)
        self._row = lru_cache(4 * remembered)(self._count)

    @staticmethod
    def load(folder: Path) -> Samples:
        with np.load(folder / FILE) as stored:
            return Samples([], dict(stored))

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / FILE, allow_pickle=False, **self.arrays)

    @cached_property
    def kept(self) -> Codes:
        if "kept" not in self.arrays:
            count = min(KEPT_WORDS, 1 + int(self.lengths.sum()) // TOKENS_A_KEPT_WORD)
            self.arrays["kept"] = widespread(map(self.tokens, self.texts), count)
        return self.arrays["kept"]

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """In tokens."""
        if "lengths" not in self.arrays:
            self.arrays["lengths"] = np.array([len(self.tokens(text).kinds) for text in self.texts])
        return self.arrays["lengths"]

    def _count(self, features: Features, text: str) -> Row:
        tokens = self.tokens(text)
        if features == "frequencies":
            slots, counts = ngrams.counted(tokens.words)
            return slots, counts / max(1.0, float(counts.sum()))
        if features == "words":
            codes, longest = tokens.written, WORDS
        elif features == "characters":
            codes, longest = characters(text), CHARACTERS
        else:
            codes, longest = tokens.masked(self.kept), MASKED
        return ngrams.root_frequencies(codes, longest, len(tokens.kinds))

    def read(self, features: Features, texts: Sequence[str]) -> scipy.sparse.csr_array:
        """A row for each of any texts."""
        return ngrams.stacked([self._row(features, text) for text in texts])

    def rows(self, features: Features) -> scipy.sparse.csr_array:
        """A row for each sample."""
        names = [f"{features}.{part}" for part in ("values", "slots", "starts")]
        if names[0] not in self.arrays:
            rows = self.read(features, self.texts)
            self.arrays |= zip(names, (rows.data, rows.indices, rows.indptr), strict=True)
        values, slots, starts = (self.arrays[name] for name in names)
        return scipy.sparse.csr_array((values, slots, starts), (len(starts) - 1, ngrams.SLOTS))

    def stream(self, text: str) -> Codes:
        """The sentences of any text, masked and in lower case."""
        tokens = self.tokens(text)
        return tokens.in_sentences(tokens.masked(self.kept, cased=False))

    @cached_property
    def streams(self) -> list[Codes]:
        if "streams" not in self.arrays:
            streams = [*map(self.stream, self.texts)]
            self.arrays["streams"] = np.concatenate(streams)
            self.arrays["stream_ends"] = np.cumsum([*map(len, streams)])
        return np.split(self.arrays["streams"], self.arrays["stream_ends"][:-1])
