"""The one way in which the evidence that two sides have one author is weighed.

A source, which is a reference population or a model's own calibration, gives each case a basis: a
calibration on trials that are like it. Every question and every source gets the same safeguards.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from idiolect.corpus.words import WORD, first_words
from idiolect.evaluation.calibration import Values
from idiolect.evaluation.register import HEDGE, Hedge, is_plain_misfit
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic.cautions import Caution, caution, reasons_first
from idiolect.forensic.copies import apart
from idiolect.forensic.scorers import TooSmall

FEWEST_WORDS, RELIABLE_WORDS = 10, 50
FEWEST_WRITERS, UNINFORMATIVE_CLLR = 50, 0.95  # short of these, the answer warns
SIDE_NAMES = "The known side", "The questioned side"
Fit = tuple[float, float]  # see `register.fit_of`


class Case(NamedTuple):
    a: Side
    b: Side
    genres: tuple[str | None, str | None] = None, None

    def longer_first(self) -> Case:
        """So that the order of the sides changes nothing."""
        if (words_in(self.a), sorted(self.a)) >= (words_in(self.b), sorted(self.b)):
            return self
        return Case(self.b, self.a, self.genres[::-1])


class Basis(Protocol):
    """It takes the longer side of a case first."""

    name: str  # of the population, within a sentence
    population: str  # whom "different authors" means, as a sentence
    bound: float  # n writers cannot show more than n to 1
    hedge: Hedge

    @property
    def common_words(self) -> Sequence[str]: ...

    @property
    def writers(self) -> Sequence[Side]:
        """The texts of each of the population's writers, if it has them."""

    @property
    def rates(self) -> Mapping[str, float] | None:
        """Of the population's common words and marks, among all its tokens."""

    @property
    def trials(self) -> pd.DataFrame | None:
        """If it has them, each with `same` and its `llr`, and its sides and their members."""

    def scores(self, a: Sequence[Side], b: Sequence[Side]) -> tuple[Values, Values]:
        """Each pair's score, and its log ratio if the population fits."""

    def terms(self, case: Case) -> pd.Series[float] | None:
        """What each expression adds to that log ratio, if the score is a sum."""

    def fit(self, case: Case) -> Fit | None: ...

    def unfamiliar(self, side: Side) -> float | None:
        """Its share of the population's common words, if only another language has so few."""

    def cautions(self, case: Case, score: float, llr: float) -> Iterator[Caution]: ...

    def validation(self, llr: float | None = None) -> dict[str, Any] | None: ...

    def interval(self, case: Case) -> list[float] | None: ...


class Source(Protocol):
    def parties(self, texts: Iterable[str], names: Collection[str] = ()) -> frozenset[int]:
        """Those of its members who have one of these texts or names."""

    def basis(self, case: Case, left_out: frozenset[int]) -> Basis: ...


@dataclass(frozen=True)
class Weight:
    case: Case  # as it was compared, without its copies
    cautions: list[Caution] = field(default_factory=list)
    basis: Basis | None = None
    score: float | None = None
    if_fitting: float = 0  # the log ratio before the hedge
    fit: Fit | None = None

    @property
    def unbounded(self) -> float | None:
        if self.basis is None or any(caution.withholds for caution in self.cautions):
            return None
        return float(self.basis.hedge(self.if_fitting, *self.fit)) if self.fit else self.if_fitting

    @property
    def llr(self) -> float | None:
        """The natural logarithm of the ratio, or None where the data cannot support one."""
        if self.basis is None or (llr := self.unbounded) is None:
            return None
        return float(np.clip(llr, -self.basis.bound, self.basis.bound))


def too_short(side: Side, name: str) -> Iterator[Caution]:
    start = " ".join(first_words(text, 10 * RELIABLE_WORDS) for text in side)
    if (words := len(WORD.findall(start))) < FEWEST_WORDS:
        yield caution("no_words", side=name, words=words, fewest=FEWEST_WORDS)
    elif (words := words_in(side)) < RELIABLE_WORDS:
        yield caution("too_short", side=name, words=words, fewest=RELIABLE_WORDS)


def _without_copies(case: Case, names: Sequence[str]) -> Weight:
    def short(a: Side, b: Side) -> list[Caution]:
        return [*too_short(a, names[0]), *too_short(b, names[1])]

    if any(found.withholds for found in short(case.a, case.b)):
        return Weight(case, short(case.a, case.b))
    a, b = apart(case.a, case.b)
    cautions, lost = short(a, b), words_in([*case.a, *case.b]) - words_in([*a, *b])
    if any(found.withholds for found in cautions):
        return Weight(case, [caution("only_copies")])
    copies = [caution("copies", words=lost, source="the case")] * (lost > 0)
    return Weight(Case(a, b, case.genres), copies + cautions)


def _misfits(weight: Weight, basis: Basis, names: Sequence[str]) -> Iterator[Caution]:
    for name, side in zip(names, weight.case[:2], strict=True):
        if (share := basis.unfamiliar(side)) is not None:
            yield caution("other_language", side=name, population=basis.name, share=share)
            return
    if weight.fit and is_plain_misfit(*weight.fit):
        yield caution("other_register", population=basis.name)
    elif weight.fit and HEDGE.doubt(weight.fit[0]) > 0.5:
        yield caution("hedged", population=basis.name)


@dataclass(frozen=True)
class Evidence:
    source: Source
    left_out: frozenset[int] = frozenset()

    def without(self, texts: Iterable[str], names: Collection[str]) -> Evidence:
        """The population less whoever has one of these texts or names."""
        return replace(self, left_out=self.left_out | self.source.parties(texts, names))

    def weigh(self, cases: Sequence[Case], names: Sequence[str] = SIDE_NAMES) -> list[Weight]:
        """Each case by itself: no answer depends on the others. `names` are the sides'."""
        weights = [_without_copies(case, names) for case in cases]
        alike: dict[Basis, list[int]] = defaultdict(list)
        for row, weight in enumerate(weights):
            if not any(caution.withholds for caution in weight.cautions):
                left_out = self.left_out | self.source.parties([*cases[row].a, *cases[row].b])
                try:
                    alike[self.source.basis(weight.case.longer_first(), left_out)].append(row)
                except TooSmall as error:
                    weight.cautions.insert(0, caution("small_reference", why=str(error)))
        for basis, rows in alike.items():
            ordered = [weights[row].case.longer_first() for row in rows]
            found = zip(*basis.scores([c.a for c in ordered], [c.b for c in ordered]), strict=True)
            for row, case, (score, llr) in zip(rows, ordered, found, strict=True):
                own = weights[row]
                weight = Weight(own.case, [], basis, float(score), float(llr), basis.fit(case))
                more = [*_misfits(weight, basis, names), *basis.cautions(case, score, llr)]
                weights[row] = replace(weight, cautions=reasons_first(own.cautions + more))
        return weights
