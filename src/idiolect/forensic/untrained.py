"""A reference population for the methods that need no training, which learn from it alone.

Such a method reads sides whole, so trials need only roughly the case's length, and many cases
share them. No trial is scored with a sample by one of its authors, or with a copy of its texts.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd

from idiolect.corpus.words import first_words
from idiolect.evaluation.calibration import Values
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic.amounts import in_portions
from idiolect.forensic.phrasing import Phrasing
from idiolect.forensic.population import CopyFinder, Member, Population, Shape
from idiolect.forensic.reference import (
    FOLDS,
    FOREIGN_DEVIATIONS,
    Masking,
    Reference,
    Scale,
    TooSmall,
)
from idiolect.methods.comparing import (
    UNUSED,
    Comparer,
    PairScorer,
    Untrained,
    default_weights,
    fusion_weights,
    pair_scores,
)
from idiolect.text.samples import Samples

MOST_SAMPLES, SAMPLES_EACH, SAMPLE_WORDS = 1000, 8, 5000
FEWEST_SAMPLES = 4  # to standardise a score against
RIVALS = 5  # the different-author trials of each draw
LONGER = 2  # times the words of nearly all trials, above which a side is cut
AS_THEY_ARE = Shape(1 << 30, 1 << 10)


def _writers_of(member: Member) -> list[list[list[str]]]:
    """Each one's documents. A solved problem has one writer or two."""
    if member.same is None:
        return [member.groups]
    sides = [[[text] for text in side] for side in member.groups]
    return [sides[0] + sides[1]] if member.same else sides


class UntrainedReference(Reference):
    model: Untrained

    def __init__(self, model: Untrained, population: Population, masking: Masking = list) -> None:
        super().__init__(model, population, masking)
        self.scale = lru_cache(256)(lambda *key: UntrainedScale(self, *key))
        self.scorer = lru_cache(FOLDS + 2)(self._scorer)
        self.scored_trials = lru_cache(64)(self._scored_trials)

    @cached_property
    def _samples(self) -> pd.DataFrame:
        """Each `text` with its `member` and `writer`. A text has a row each time it occurs."""
        members, rows, numbers = self.population.members, [], count()
        each = min(SAMPLES_EACH, max(2, MOST_SAMPLES // len(members)))
        for number, member in enumerate(members):
            for documents, writer in zip(_writers_of(member), numbers, strict=False):
                for part in np.array_split(np.arange(len(documents)), min(each, len(documents))):
                    text = " ".join(text for n in part for text in documents[n])
                    rows.append((number, writer, first_words(text, SAMPLE_WORDS)))
        table = pd.DataFrame(rows, columns=["member", "writer", "text"])
        return table.assign(sample=pd.factorize(table["text"])[0])

    @cached_property
    def _texts(self) -> list[str]:
        return [*self._samples.drop_duplicates("sample")["text"]]

    @cached_property
    def comparer(self) -> Comparer:
        return self.model.comparer(Samples(self.masking(self._texts)))

    @cached_property
    def phrasing(self) -> Phrasing:
        return Phrasing([member.texts for member in self.population.members])

    @cached_property
    def _copies(self) -> list[set[int]]:
        """For each member, the samples that are its own or a copy of one."""
        finder, found = CopyFinder(self._texts), [set[int]() for _ in self.population.members]
        copies = [{row, *finder.copies_of(text)} for row, text in enumerate(self._texts)]
        for member, sample in zip(self._samples["member"], self._samples["sample"], strict=True):
            found[member] |= copies[sample]
        return found

    def _scorer(self, left_out: frozenset[int]) -> PairScorer:
        writers = self._samples.drop_duplicates("sample")["writer"].to_numpy(copy=True)
        writers[[sample for member in left_out for sample in self._copies[member]]] = UNUSED
        if np.sum(writers != UNUSED) < FEWEST_SAMPLES:
            raise TooSmall("Nearly all the texts of the reference are copies of one another.")
        return self.comparer.pair_scorer(writers)

    def parts(self, a: Sequence[Side], b: Sequence[Side], left_out: frozenset[int]) -> Values:
        """Of each pair of sides, in the light of the members that are not left out."""
        places, texts = pd.factorize(np.array([" ".join(side) for side in (*a, *b)], object))
        return pair_scores(self.scorer(left_out), self.masking([*texts]), places.reshape(2, -1).T)

    def _cut(self, texts: Sequence[str], shape: Shape, words: int) -> list[str]:
        return list(texts) if shape == AS_THEY_ARE else super()._cut(texts, shape, words)

    def _draws(self) -> int:
        return 1 if self.population.unit == "problems" or len(self.population.members) > 60 else 3

    @cached_property
    def _usual_words(self) -> Values:
        """On the longer and the shorter side of the solved problems."""
        words = [sorted(map(words_in, member.groups))[::-1] for member in self.population.members]
        return np.asarray(np.median(words, axis=0))

    def for_shapes(self, a: Side, b: Side, left_out: frozenset[int]) -> Scale:
        """Solved problems are cut only for a case that is far shorter than they are."""
        self.require_enough(left_out)
        shorter, longer = sorted([Shape.of(a), Shape.of(b)])
        shapes = [_coarse(shape, 2) for shape in (longer, shorter)]
        if self.population.unit == "problems":
            words = sorted(map(words_in, (a, b)), reverse=True)
            shapes = [
                AS_THEY_ARE if 3 * had >= usual else Shape(_coarse(shape, 3).words, 1)
                for shape, had, usual in zip(
                    (longer, shorter), words, self._usual_words, strict=True
                )
            ]
        return self.scale(*shapes, left_out)

    def _scored_trials(self, longer: Shape, shorter: Shape) -> tuple[pd.DataFrame, Values]:
        drawn, tables, parts = self.drawn(longer, shorter), [], []
        for fold, held_out in enumerate(self.folds(np.arange(len(self.population.members)), 0)):
            trials = self.pairs_in(drawn, held_out, 1 + RIVALS)
            sides = [drawn.longer[n] for n in trials["a"]], [drawn.shorter[n] for n in trials["b"]]
            parts.append(self.parts(*sides, frozenset(held_out.tolist())))
            tables.append(trials.assign(repeat=0, fold=fold))
        return pd.concat(tables, ignore_index=True), np.concatenate(parts)


def _coarse(shape: Shape, step: int) -> Shape:
    words = 100 * step ** round(math.log(shape.words / 100, step))
    return Shape(round(words), 2 ** round(math.log2(shape.texts)))


class UntrainedScale(Scale):
    """A score is a weighted sum of the method's parts. A trial's weights come from other folds."""

    reference: UntrainedReference
    unrelated_members = 2

    def _weights(self, trials: pd.DataFrame, parts: Values) -> Values:
        default = default_weights(self.reference.comparer)
        return fusion_weights(parts, trials["same"].to_numpy(), default, self.evidence(trials))

    def _trials(self) -> Iterator[pd.DataFrame]:
        trials, parts = self.reference.scored_trials(*self.shapes)
        kept = trials[["first", "second"]].isin(self.members).all(axis=1).to_numpy()
        trials, parts = trials[kept], parts[kept]
        self.centre, self.spreads = parts.mean(axis=0), parts.std(axis=0)
        self.weights = self._weights(trials, parts)
        for fold in trials["fold"].unique():
            inside = (trials["fold"] == fold).to_numpy()
            weights = self._weights(trials[~inside], parts[~inside])
            yield trials[inside].assign(score=(parts[inside] - self.centre) @ weights)

    def in_pieces(self, side: Side) -> list[str]:
        return list(side)

    @cached_property
    def _trial_words(self) -> Values:
        """On the longer and the shorter side: the median, and what few trials exceed."""
        words = np.array([[*map(words_in, s)] for s in (self.drawn.longer, self.drawn.shorter)])
        return np.asarray(np.quantile(np.sort(words, axis=0)[::-1], [0.5, 0.9], axis=1).T)

    def _like_trials(self, a: Side, b: Side) -> list[tuple[Side, Side]]:
        """More text scores higher with anyone, so a side far longer than the trials' is read in
        portions of their length."""
        first, second = (
            in_portions(side, math.ceil(usual)) if words_in(side) > LONGER * most else [side]
            for side, (usual, most) in zip(
                sorted([a, b], key=lambda side: (-words_in(side), list(side))),
                self._trial_words,
                strict=True,
            )
        )
        count = max(len(first), len(second))
        return [(first[n % len(first)], second[n % len(second)]) for n in range(count)]

    def scores(self, a: Sequence[Side], b: Sequence[Side], keep: bool = False) -> Values:
        cases = [*map(self._like_trials, a, b)]
        longer, shorter = zip(*chain(*cases), strict=True)
        scores = (self.reference.parts(longer, shorter, self.left_out) - self.centre) @ self.weights
        counts = np.array([*map(len, cases)])
        return np.asarray(np.add.reduceat(scores, counts.cumsum() - counts) / counts)

    def _rarity(self, sides: Sequence[Side], *own: int) -> float:
        phrasing = self.reference.phrasing
        return float(np.mean([phrasing.rarity(side, {*self.left_out, *own}) for side in sides]))

    @cached_property
    def _rarest_usual(self) -> float:
        rows = self.drawn.members.searchsorted(self.members)
        usual = [
            self._rarity([self.drawn.longer[row], self.drawn.shorter[row]], member)
            for row, member in zip(rows, self.members, strict=True)
        ]
        return float(np.mean(usual) + FOREIGN_DEVIATIONS * np.std(usual))

    def is_foreign(self, a: Side, b: Side) -> bool:
        """Solved problems may share their authors, and so do not show how a stranger writes."""
        of_authors = self.reference.population.unit == "authors"
        return super().is_foreign(a, b) or (
            of_authors and self._rarity([a, b]) > self._rarest_usual
        )

    def validation(self, score: float | None = None) -> dict[str, Any]:
        names, shares = self.reference.comparer.parts, self.weights * self.spreads
        weights = dict(zip(names, (shares / (shares.sum() or 1)).tolist(), strict=True))
        return super().validation(score) | ({"weights": weights} if len(weights) > 1 else {})


def reference_for(model: Any, population: Population, masking: Masking = list) -> Reference:
    kind = UntrainedReference if isinstance(model, Untrained) else Reference
    return kind(model, population, masking)
