"""Texts as numbered words, and the frequencies of the commonest ones."""

# Arrow makes its functions as it is imported.
# mypy: disable-error-code="attr-defined"

from __future__ import annotations

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from idiolect import machine
from idiolect.corpus.words import THAI_AND_KIN, WORD
from idiolect.text.normalisation import PLAIN_MARKS

# Where no spaces part the words, a letter with its marks stands for one, as in Chinese.
UNIT = re.compile(rf"[{THAI_AND_KIN}](?:(?!\w)[{THAI_AND_KIN}])*|{WORD.pattern}")
NAME_CAPITALS = 0.9
BATCHES = 12
Words = NDArray[np.int32]  # a text's words in order, as positions in the vocabulary


def words_of(text: str) -> list[str]:
    """In lower case, and with one spelling for an apostrophe, an accent or a ligature."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(PLAIN_MARKS)
    return UNIT.findall(plain.lower().replace("_", " "))  # plain text has _these_ for italics


def _pieces(texts: Sequence[str]) -> tuple[pa.DictionaryArray, NDArray[np.int32]]:
    """The strings between spaces in all the texts, and how many of them each text has."""
    split = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
    return split.values.dictionary_encode(), np.diff(split.offsets.to_numpy())


def _capitalised(pieces: pa.DictionaryArray, spelled: pa.ListArray) -> NDArray[np.float64]:
    """For each word, the share of its uses that are in a piece with a capital."""
    holders, words = pc.list_parent_indices(spelled).to_numpy(), spelled.values.to_numpy()
    uses = np.bincount(pieces.indices.to_numpy())[holders]
    capital = np.asarray(pc.not_equal(pieces.dictionary, pc.utf8_lower(pieces.dictionary)))
    return np.bincount(words, uses * capital[holders]) / np.bincount(words, uses)


@dataclass(frozen=True)
class Numbered:
    vocabulary: NDArray[np.object_]
    words: Words  # of all the texts, one after another
    starts: NDArray[np.int32]  # where each text starts among them, and where the last ends
    names: set[str]  # the words that nearly always have a capital

    @staticmethod
    def of(texts: Sequence[str]) -> Numbered:
        """Arrow splits at spaces, so that the slow pattern reads each distinct piece only once."""
        size = math.ceil(len(texts) / BATCHES)
        batches = [texts[start : start + size] for start in range(0, len(texts), size)]
        with ThreadPoolExecutor(machine.cores()) as pool:
            split, lengths = zip(*pool.map(_pieces, batches), strict=True)
        pieces = pa.chunked_array(split).combine_chunks()
        del split
        numbers = defaultdict[str, int](count().__next__)
        spelled = pa.array(
            ([numbers[word] for word in words_of(piece)] for piece in pieces.dictionary.tolist()),
            pa.list_(pa.int32()),
        )
        vocabulary, in_order = np.array([*numbers], object), spelled.take(pieces.indices)
        return Numbered(
            vocabulary,
            in_order.values.to_numpy(),
            in_order.offsets.to_numpy()[np.concatenate([[0], *lengths]).cumsum()],
            {*vocabulary[_capitalised(pieces, spelled) >= NAME_CAPITALS]},
        )

    def stream(self, texts: Iterable[int]) -> Words:
        """The words of these texts, one text after another."""
        parts = [self.words[self.starts[text] : self.starts[text + 1]] for text in texts]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def counts(self, groups: NDArray[np.integer]) -> csr_array:
        """A row for each group of texts, and a column for each word."""
        texts, one = np.arange(len(groups), dtype=np.int32), np.ones(1, np.int32)
        members = csr_array((one.repeat(len(groups)), (groups.astype(np.int32), texts)))
        shape = len(groups), len(self.vocabulary)
        # The product adds up a word's occurrences without sorting them.
        return members @ csr_array((one.repeat(len(self.words)), self.words, self.starts), shape)


def commonest(
    counts: csr_array, known: int, most: int, culling: int = 0, ranking: str = "mean"
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The commonest columns of the first `known` rows, and every row's relative frequencies.

    By default they are ranked by their mean frequency, so that one long book does not choose them.
    Culling keeps only those that at least this percentage of the known rows have.
    """
    rates = csr_array(counts / counts.sum(axis=1).clip(min=1)[:, None])
    totals = (rates if ranking == "mean" else counts)[:known].sum(axis=0)
    holders = (counts[:known] > 0).sum(axis=0)
    used = np.flatnonzero(100 * holders >= max(1, culling * known))
    columns = used[np.argsort(-totals[used], kind="stable")[:most]]
    return columns, rates[:, columns].toarray()
