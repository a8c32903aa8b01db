"""The table of frequencies: the commonest words, word n-grams or character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csr_array

from idiolect.errors import IdiolectError
from idiolect.exploration.samples import Samples
from idiolect.exploration.settings import Settings
from idiolect.exploration.vocabulary import Words, commonest
from idiolect.methods.delta import z_scores

SPACE = "_"  # in a character n-gram. No word has an underscore, and a space could not be seen.


@dataclass(frozen=True)
class Frequencies:
    """A row for each sample and a column for each feature, the commonest first."""

    features: list[str]
    relative: NDArray[np.float64]
    z_scores: NDArray[np.float64]

    def first(self, count: int) -> "Frequencies":
        return Frequencies(
            self.features[:count], self.relative[:, :count], self.z_scores[:, :count]
        )


def _tally(units: Words, length: int) -> pa.StructArray:
    """Each distinct n-gram as its units' bytes, with its count."""
    grams = sliding_window_view(units, length) if len(units) >= length else units[:0]
    packed = pa.py_buffer(grams.tobytes())
    kind = pa.binary(length * units.itemsize)
    return pa.Array.from_buffers(kind, len(grams), [None, packed]).value_counts()


def _counts(tallies: Sequence[pa.StructArray]) -> tuple[csr_array, pa.Array]:
    """A row for each tally, and the n-gram of each column."""
    grams = pa.concat_arrays([tally.field("values") for tally in tallies]).dictionary_encode()
    counts = np.concatenate([tally.field("counts").to_numpy() for tally in tallies])
    starts, shape = np.cumsum([0, *map(len, tallies)]), (len(tallies), len(grams.dictionary))
    return csr_array((counts, grams.indices.to_numpy().copy(), starts), shape), grams.dictionary


def frequencies_of(
    samples: Samples, vocabulary: NDArray[np.object_], settings: Settings, most: int
) -> Frequencies:
    """Only the known samples choose the features, and give the means and deviations."""
    by_character = settings["unit"] == "characters"

    def units(words: Words) -> Words:
        if by_character:
            return np.frombuffer(SPACE.join(vocabulary[words]).encode("utf-32-le"), np.int32)
        return words

    def spelled(gram: bytes) -> str:
        if by_character:
            return gram.decode("utf-32-le")
        return " ".join(vocabulary[np.frombuffer(gram, np.int32)])

    counts, grams = _counts([_tally(units(words), settings["ngram"]) for words in samples.streams])
    culling, ranking = settings["culling"], settings["ranking"]
    columns, relative = commonest(counts, samples.known, most, culling, ranking)
    if not len(columns):
        raise IdiolectError(
            f"Nothing is left to count with 'culling' {culling} and 'ngram' {settings['ngram']}. "
            "Lower one of them, or use longer texts."
        )
    features = [*map(spelled, grams.take(columns).to_pylist())]
    return Frequencies(features, relative, z_scores(relative, relative[: samples.known]))
