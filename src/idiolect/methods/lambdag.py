"""LambdaG (Nini et al., arXiv 2403.08462): how much likelier a text's grammar is under an n-gram
model of the known author than under models of equally large samples of other writers.

Grammar is what stays of a sentence when its content words are masked. All logarithms are natural.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import permutations, starmap
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
from idiolect.methods.kernels import Matrix, Rows
from idiolect.methods.terms import Sum, Terms, added
from idiolect.text.datasets import TrainingData
from idiolect.text.expressions import Expressions
from idiolect.text.kneser_ney import END, KneserNey, Stream
from idiolect.text.samples import Samples

DISCOUNT = 0.75
LARGEST_MODEL = 1 << 14  # tokens; a longer known text is read in parts
MODELS_AT_ONCE = 16


class Settings(TypedDict):
    order: Positive
    references: Positive


METHOD = Method(Settings, {"order": 10, "references": 30}, needs_training=False)


def in_parts(stream: Stream, most: int) -> list[Stream]:
    """About equal ones, of whole sentences."""
    ends, count = np.flatnonzero(stream == END) + 1, math.ceil(len(stream) / most)
    cuts = np.unique(ends[ends.searchsorted(len(stream) * np.arange(1, count) / count)])
    return np.split(stream, cuts[cuts < len(stream)])


class ReferenceGrammar:
    """Other writers' sentences, from which models of any size are drawn.

    Sizes are powers of two, so that many cases share the models. Others are interpolated.
    """

    def __init__(self, streams: Sequence[Stream], settings: Settings) -> None:
        self.tokens, self.settings = np.concatenate(streams), settings
        self.ends = np.flatnonzero(self.tokens == END) + 1
        self.lengths = np.diff(self.ends, prepend=0)
        self.vocabulary = len(np.unique(self.tokens)) + 1  # and any token that they lack
        self.largest = min(LARGEST_MODEL, 2 ** int(math.log2(len(self.tokens))))
        self._drawn = lru_cache(None)(self._draw)

    def _models(self, streams: Sequence[Stream]) -> KneserNey:
        return KneserNey(streams, self.settings["order"], DISCOUNT, self.vocabulary)

    def _draw(self, doublings: int) -> KneserNey:
        random, size, streams = np.random.default_rng(doublings), 2**doublings, []
        for _ in range(self.settings["references"]):
            order = random.choice(len(self.ends), min(size, len(self.ends)), replace=False)
            order = order[: self.lengths[order].cumsum().searchsorted(size) + 1]
            lengths = self.lengths[order]
            places = np.repeat(self.ends[order] - lengths.cumsum(), lengths) + np.arange(
                lengths.sum()
            )
            streams.append(np.r_[self.tokens[places[: size - 1]], END].astype(np.uint32))
        return self._models(streams)

    def _sizes_like(self, parts: Sequence[Stream]) -> Matrix:
        """The weight of each size of model, by its doublings, for a known text in these parts."""
        size = math.log2(min(self.largest, sum(map(len, parts)) / len(parts)))
        return np.asarray(np.clip(1 - np.abs(np.arange(LARGEST_MODEL.bit_length()) - size), 0, 1))

    def token_ratios(self, known: Stream, questioned: Stream) -> Matrix:
        """Each questioned token's share of λG."""
        parts = in_parts(known, self.largest)
        ratios = self._models(parts).log_probabilities(questioned).mean(axis=1, dtype=float)
        for doublings in np.flatnonzero(weights := self._sizes_like(parts)).tolist():
            usual = self._drawn(doublings).log_probabilities(questioned).mean(axis=1)
            ratios -= weights[doublings] * usual
        return np.asarray(ratios)

    def log_ratios(self, streams: Sequence[Stream], trials: NDArray[np.int64]) -> Matrix:
        """λG for each trial, which is the positions of a known and a questioned stream."""
        authors = np.unique(trials[:, 0])
        parts = {row: in_parts(streams[row], self.largest) for row in authors}
        ratios, shares = np.zeros(len(trials)), np.zeros((len(trials), LARGEST_MODEL.bit_length()))
        for some in np.array_split(authors, math.ceil(len(authors) / MODELS_AT_ONCE)):
            owners = np.repeat(some, [len(parts[row]) for row in some])
            models = self._models([part for row in some for part in parts[row]])
            wanted = np.flatnonzero(np.isin(trials[:, 0], some))
            asked, places = np.unique(trials[wanted, 1], return_inverse=True)
            totals = models.totals([streams[row] for row in asked])[places]
            ratios[wanted] = np.average(totals, axis=1, weights=trials[wanted, :1] == owners)
        for trial, known in enumerate(trials[:, 0]):
            shares[trial] = self._sizes_like(parts[known])
        for doublings in np.flatnonzero(shares.any(axis=0)).tolist():
            wanted = np.flatnonzero(shares[:, doublings])
            asked, places = np.unique(trials[wanted, 1], return_inverse=True)
            usual = self._drawn(doublings).totals([streams[row] for row in asked]).mean(axis=1)
            ratios[wanted] -= shares[wanted, doublings] * usual[places]
        return ratios


class LambdaG:
    def __init__(self, samples: Samples, settings: Settings) -> None:
        self.samples, self.settings = samples, settings
        self.parts, self.ranking = {"lambdag": 1.0}, "LambdaG"

    def pair_scorer(self, writers: Rows) -> PairScorer:
        """Each text is the known one in turn. Over the root of the questioned tokens, λG has about
        the same spread at any length (Barlow, Nini & Manino, arXiv 2607.09501)."""
        used = [self.samples.streams[row] for row in np.flatnonzero(writers != UNUSED)]
        grammar = ReferenceGrammar(used, self.settings)

        def scores(texts: Sequence[str], pairs: NDArray[np.int64]) -> Matrix:
            streams, trials = [*map(self.samples.stream, texts)], np.vstack([pairs, pairs[:, ::-1]])
            roots = np.sqrt([len(streams[row]) for row in trials[:, 1]])
            return np.asarray(
                (grammar.log_ratios(streams, trials) / roots).reshape(2, -1).mean(axis=0)[:, None]
            )

        def in_one_direction(known: str, questioned: str) -> Terms:
            ratios = grammar.token_ratios(*map(self.samples.stream, (known, questioned)))
            found = Expressions(questioned, self.samples.kept)
            # The end of a sentence is a token of its own, whose share goes to the one before it.
            numbers = np.arange(len(found.written), dtype=np.uint32) + np.uint32(END + 1)
            owners = np.maximum.accumulate(found.tokens.in_sentences(numbers)) - (END + 1)
            terms = {"term": ratios / math.sqrt(len(ratios)), "prominence": 1 / len(ratios)}
            return pd.DataFrame(terms, np.array(found.written, object)[owners]) / 2

        return Sum(scores, lambda texts: [added(starmap(in_one_direction, permutations(texts)))])

    def candidate_scorer(self, asked: Sequence[str], unused: Sequence[int] = ()) -> CandidateScorer:
        """The candidates are each other's reference. The score is λG for each token.

        Cross-validation builds their models anew for each document, so long texts are cut.
        """
        samples = self.samples.streams
        streams = [in_parts(self.samples.stream(text), LARGEST_MODEL)[0] for text in asked]
        vocabulary = len(np.unique(np.concatenate(samples))) + 1

        def scores(known: Rows, rows: Rows) -> Matrix:
            # A model of more text gives every text a higher probability.
            joined = [np.concatenate([samples[row] for row in texts]) for texts in known]
            size = min(LARGEST_MODEL, *map(len, joined))
            equal = [
                np.concatenate(
                    [
                        samples[row][: math.ceil(len(samples[row]) * size / len(whole))]
                        for row in texts
                    ]
                )
                for texts, whole in zip(known, joined, strict=True)
            ]
            questioned = [streams[row] for row in rows]
            totals = KneserNey(equal, self.settings["order"], DISCOUNT, vocabulary).totals(
                questioned
            )
            ratios = totals - totals.mean(axis=1, keepdims=True)
            return np.asarray(ratios / np.array([*map(len, questioned)])[:, None])

        return scores


def comparer(samples: Samples, settings: Settings) -> LambdaG:
    return LambdaG(samples, settings)


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    summary = "A pair scores LambdaG in both directions, with all but the commonest words masked."
    return fitted(data, partial(comparer, settings=settings), summary)


def load(folder: Path, settings: Settings, hardware: Hardware) -> WithReference:
    return loaded(folder, partial(comparer, settings=settings))
