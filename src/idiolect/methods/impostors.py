"""Impostors (Koppel & Winter, 2014), by rank (Potha & Stamatatos, 2017).

Over many random halves of the character n-grams, a text is ranked among other writers' by how
near it is to the questioned one. It scores the mean of one over that rank.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.stats import rankdata

from idiolect.config.schema import Positive
from idiolect.methods.base import Fitted, Hardware, Method
from idiolect.methods.comparing import (
    UNUSED,
    CandidateScorer,
    PairScorer,
    WithReference,
    fitted,
    loaded,
)
from idiolect.methods.kernels import TINY, Matrix, Rows
from idiolect.text.datasets import TrainingData
from idiolect.text.ngrams import commonest, selecting
from idiolect.text.samples import Samples

# The n-grams are dealt into blocks, and a half is half of the blocks. So each product is made once.
BLOCKS = 40
ASKED_AT_ONCE = 256
TIE = 1e-5  # cosines this near are equal: a copy among the impostors differs only by rounding


class Settings(TypedDict):
    features: Positive
    rounds: Positive
    impostors: Positive  # in each round


METHOD = Method(
    Settings, {"features": 10_000, "rounds": 100, "impostors": 50}, needs_training=False
)


class Halves:
    """Cosines within random halves of the commonest n-grams of some samples."""

    def __init__(self, rows: sparse.csr_array, settings: Settings) -> None:
        self.select = selecting(commonest(rows, settings["features"]))
        one = np.arange(BLOCKS) < BLOCKS // 2
        drawn = np.random.default_rng(0).permuted(np.tile(one, (settings["rounds"], 1)), axis=1)
        self.halves = drawn.astype(np.float32)

    def in_blocks(self, rows: sparse.csr_array) -> Matrix:
        """By block, text and n-gram."""
        dense = self.select(rows).toarray()
        padded = np.pad(dense, [(0, 0), (0, -dense.shape[1] % BLOCKS or BLOCKS * (not dense.size))])
        return np.ascontiguousarray(padded.reshape(len(dense), -1, BLOCKS).transpose(2, 0, 1))

    def summed(self, by_block: Matrix) -> Matrix:
        return np.tensordot(self.halves, by_block, 1)

    def lengths(self, texts: Matrix) -> Matrix:
        """By round and text."""
        return np.asarray(np.sqrt(self.summed(np.square(texts).sum(axis=2)).clip(TINY)))


class Impostors:
    def __init__(self, samples: Samples, settings: Settings) -> None:
        self.samples, self.settings = samples, settings
        self.parts, self.ranking = {"impostors": 1.0}, "the impostors method"

    def pair_scorer(self, writers: Rows) -> PairScorer:
        """Each text of a pair is the questioned one in turn. The score is the log of the mean."""
        rows = self.samples.rows("characters")[np.flatnonzero(writers != UNUSED)]
        halves = Halves(rows, self.settings)
        others = halves.in_blocks(rows)
        centre = others.mean(axis=1, keepdims=True)
        others -= centre
        of_others, random = halves.lengths(others), np.random.default_rng(0)
        everyone = np.tile(np.arange(rows.shape[0]), (self.settings["rounds"], 1))
        drawn = random.permuted(everyone, axis=1)[:, : self.settings["impostors"]]

        def scores(texts: Sequence[str], pairs: NDArray[np.int64]) -> Matrix:
            asked = halves.in_blocks(self.samples.read("characters", texts)) - centre
            # A questioned text's own length divides all its cosines alike, so it is left out.
            by_block = asked @ others.transpose(0, 2, 1)
            impostors = np.stack(
                [
                    np.tensordot(half, by_block[:, :, some], 1) / lengths[some]
                    for half, some, lengths in zip(halves.halves, drawn, of_others, strict=True)
                ]
            )
            products = halves.summed(np.einsum("bpf,bpf->bp", *(asked[:, end] for end in pairs.T)))
            of_asked = halves.lengths(asked)
            partners = products[:, :, None] / of_asked[:, pairs[:, ::-1]]
            to_beat = partners - TIE * of_asked[:, pairs]
            ranks = 1 + np.sum(impostors[:, pairs] >= to_beat[..., None], axis=3)
            return np.asarray(np.log(np.mean(1 / ranks, axis=(0, 2)))[:, None])

        return scores

    def candidate_scorer(self, asked: Sequence[str], unused: Sequence[int] = ()) -> CandidateScorer:
        """The other candidates are the impostors, and each is the mean of her texts."""
        halves = Halves(self.samples.rows("characters"), self.settings)
        samples = halves.in_blocks(self.samples.rows("characters"))
        questioned = halves.in_blocks(self.samples.read("characters", asked))

        def scores(known: Rows, rows: Rows) -> Matrix:
            means = samples[:, known].mean(axis=2)
            centre = means.mean(axis=1, keepdims=True)
            lengths, found = halves.lengths(means - centre)[:, None], []
            for some in np.split(rows, range(ASKED_AT_ONCE, len(rows), ASKED_AT_ONCE)):
                products = (questioned[:, some] - centre) @ (means - centre).transpose(0, 2, 1)
                found.append(
                    np.mean(1 / rankdata(-halves.summed(products) / lengths, axis=2), axis=0)
                )
            return np.concatenate(found)

        return scores


def comparer(samples: Samples, settings: Settings) -> Impostors:
    return Impostors(samples, settings)


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    summary = "A pair scores how each text ranks the other among impostors."
    return fitted(data, partial(comparer, settings=settings), summary)


def load(folder: Path, settings: Settings, hardware: Hardware) -> WithReference:
    return loaded(folder, partial(comparer, settings=settings))
