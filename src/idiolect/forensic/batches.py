"""Many pairs of texts, each weighed and checked as a single case is."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy

from idiolect.evaluation.calibration import Calibration, Truth, Values
from idiolect.evaluation.pan import ABSTAINS
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic import verdicts
from idiolect.forensic.population import Population, Shape
from idiolect.forensic.reference import Reference, Scale, TooSmall
from idiolect.forensic.untrained import reference_for
from idiolect.methods.comparing import Untrained

PAIRS_PER_ROUND = 256
TOO_CLOSE = 1.5  # a ratio, or its inverse
CHECKS = 32  # pairs across cases, in each round
Batch = Sequence[tuple[Side, Side]]
Weighed = tuple[Values, dict[str, Truth]]  # the bounded llr, and the pairs that have each flaw


def _flaws(batch: Batch, calibration: Calibration | None) -> dict[str, Truth]:
    flaws = {
        "doubtful": [
            any(any(verdicts.too_short(side, "It", calibration)) for side in pair) for pair in batch
        ],
        "sharing_a_passage": [verdicts.share_a_passage(a, b) for a, b in batch],
        "unanswered": [not words_in(a) or not words_in(b) for a, b in batch],
    }
    return {name: np.array(flagged) for name, flagged in flaws.items()}


class ByCalibration:
    def __init__(self, model: Any, calibration: Calibration) -> None:
        self.model, self.calibration = model, calibration
        self.non_targets: list[float] = []

    def weigh(self, batch: Batch) -> Weighed:
        calibration, sides = self.calibration, [side for pair in batch for side in pair]
        rows = np.arange(len(sides)).reshape(-1, 2)
        # Sides of two different pairs nearly always have two authors, which checks the model.
        across = np.stack([rows[:-1, 0], rows[::-1, 1][:-1]], axis=1)[:CHECKS]
        scores, llr = calibration.weigh(self.model, sides, np.vstack([rows, across]))
        self.non_targets += llr[len(batch) :].tolist()
        scores, llr, flaws = scores[: len(batch)], llr[: len(batch)], _flaws(batch, calibration)
        flaws["doubtful"] |= ~np.array([*map(calibration.familiarity.knows, sides)])[rows].all(
            axis=1
        )
        flaws["doubtful"] |= calibration.in_doubt(self.model, sides, rows, scores, llr)
        return calibration.line.bounded(llr), flaws

    def summary(self) -> dict[str, Any]:
        warnings = [
            *verdicts.population_warnings(np.array(self.non_targets)),
            *verdicts.model_warnings(self.calibration),
        ]
        population = verdicts.assumed_population(self.calibration)
        return {"population": population, "validation": None, "warnings": warnings}


class ByReference:
    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.shapes: Counter[tuple[Shape, Shape]] = Counter()
        reference.require_enough(frozenset())

    def weigh(self, batch: Batch) -> Weighed:
        llr, flaws = np.zeros(len(batch)), _flaws(batch, None)
        flaws["with_copies_in_reference"] = np.zeros(len(batch), bool)
        # Like cases go together, so that each set of trials is drawn once a round.
        alike: dict[Scale, list[int]] = defaultdict(list)
        answerable: list[int] = np.flatnonzero(~flaws["unanswered"]).tolist()
        for row in sorted(answerable, key=lambda row: sorted(map(Shape.of, batch[row]))):
            try:
                alike[self.reference.for_case(*batch[row])].append(row)
            except TooSmall:
                flaws["unanswered"][row] = flaws["with_copies_in_reference"][row] = True
        for scale, rows in alike.items():
            cases = [batch[row][:: 1 if scale.longer_first(*batch[row]) else -1] for row in rows]
            longer, shorter = zip(*cases, strict=True)
            llr[rows] = scale.bounded(scale.unbounded(scale.scores(longer, shorter)))
            flaws["with_copies_in_reference"][rows] = bool(scale.left_out)
            flaws["doubtful"][rows] |= [scale.is_foreign(*batch[row]) for row in rows]
            self.shapes[scale.shapes] += len(rows)
        return llr, flaws

    def summary(self) -> dict[str, Any]:
        """The validation is that of the commonest lengths."""
        if not self.shapes:
            return {"population": "", "validation": None, "warnings": []}
        ((shapes, _),) = self.shapes.most_common(1)
        scale = self.reference.scale(*shapes, frozenset())
        validation = scale.validation()
        warnings = verdicts.reference_warnings(scale, validation, [shape.words for shape in shapes])
        population = verdicts.given_population(scale)
        return {"population": population, "validation": validation, "warnings": [*warnings]}


def pan_values(model: Any, llr: Values, flaws: dict[str, Truth]) -> Values:
    """The probability of one author, at even odds. Where the ratio says next to nothing, a method
    that needs no training abstains, as PAN's measures intend."""
    close = isinstance(model, Untrained) & (np.abs(llr) < np.log(TOO_CLOSE))
    return np.where(flaws["unanswered"] | close, ABSTAINS, scipy.special.expit(llr))


def answer_problems(model: Any, population: Population, problems: Batch) -> Values:
    """As `verify --pairs --reference` answers a folder of them."""
    weigher = ByReference(reference_for(model, population))
    rounds = (problems[n : n + PAIRS_PER_ROUND] for n in range(0, len(problems), PAIRS_PER_ROUND))
    return np.concatenate([pan_values(model, *weigher.weigh(batch)) for batch in rounds])
