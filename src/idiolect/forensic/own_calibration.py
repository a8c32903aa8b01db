"""A trained model's own calibration as a source of evidence. It assumes the model's corpus."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from idiolect.errors import option
from idiolect.evaluation.calibration import Calibration, Values
from idiolect.evaluation.register import HEDGE_WITHOUT_REFERENCE, fit_of
from idiolect.evaluation.sides import LoadedModel, Side, compare
from idiolect.forensic.cautions import Caution, caution
from idiolect.forensic.evidence import FEWEST_WRITERS, UNINFORMATIVE_CLLR, Case, Fit


class OwnCalibration:
    """Its line follows the amounts of text, so it is the basis of every case."""

    name, trials, hedge = "the model's training corpus", None, HEDGE_WITHOUT_REFERENCE

    def __init__(self, model: LoadedModel, calibration: Calibration | None) -> None:
        self.model, self.calibration = model, calibration
        self.bound, self.population, self.common_words = 0.0, "", list[str]()
        self.writers, self.rates = list[Side](), calibration.rates if calibration else None
        if calibration:
            self.bound, self.common_words = calibration.line.bound, calibration.familiarity.common
            self.population = (
                f"This assumes writers and texts like those of {self.name} "
                f"({calibration.authors:,} calibration authors). For any others, use "
                f"{option('reference')}."
            )

    def parties(self, texts: Iterable[str], names: Collection[str] = ()) -> frozenset[int]:
        return frozenset()

    def basis(self, case: Case, left_out: frozenset[int]) -> OwnCalibration:
        return self

    def scores(self, a: Sequence[Side], b: Sequence[Side]) -> tuple[Values, Values]:
        sides, pairs = [*a, *b], np.arange(2 * len(a)).reshape(2, -1).T
        if self.calibration is None:
            return compare(self.model, sides, pairs), np.zeros(len(a))
        return self.calibration.weigh(self.model, sides, pairs)

    def terms(self, case: Case) -> None:
        return None

    def fit(self, case: Case) -> Fit | None:
        register = self.calibration and self.calibration.corpus
        return fit_of(case.a, case.b, [register, register]) if register else None

    def unfamiliar(self, side: Side) -> float | None:
        if self.calibration is None:
            return None
        # Nearly all of the corpus's texts reach the floor, and another language is far below it.
        share, floor = (
            self.calibration.familiarity.share(side),
            self.calibration.familiarity.floor(side),
        )
        return share if share <= floor / 2 else None

    def cautions(self, case: Case, score: float, llr: float) -> Iterator[Caution]:
        if (calibration := self.calibration) is None:
            yield caution("uncalibrated")
            return
        if case.genres[0] != case.genres[1]:
            yield caution("genres_unknown")
        if calibration.register and calibration.register.doubts(self.model, case[:2], score, llr):
            yield caution("other_register", population=self.name)
        if not calibration.corpus:
            yield caution("register_unchecked")
        if calibration.authors < FEWEST_WRITERS:
            yield caution("few_writers", count=calibration.authors, unit="authors")
        if calibration.cllr > UNINFORMATIVE_CLLR:
            yield caution("uninformative", population=self.name, cllr=calibration.cllr)

    def validation(self, llr: float | None = None) -> None:
        return None

    def interval(self, case: Case) -> None:
        return None
