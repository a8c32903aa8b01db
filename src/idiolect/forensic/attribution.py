"""Which candidate wrote a text, or none: the best has to beat what other authors reach."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idiolect.evaluation.calibration import Calibration
from idiolect.evaluation.sides import Side, side_vectors, words_in
from idiolect.evaluation.trials import first_words_of
from idiolect.forensic.verdicts import in_words, model_warnings, population_warnings, side_warnings
from idiolect.text.datasets import row_products

FEWEST_CANDIDATES = 10  # with fewer, the candidates are too few to stand in for other authors
PROBES, PROBES_EACH, LONGEST_PROBE = 400, 10, 3200


@dataclass(frozen=True)
class NonTargets:
    """The ratios of different-author (non-target) trials."""

    ratios: NDArray[np.float64]
    draws: int  # so many of these ratios, taken as independent, make one attribution
    source: str

    def threshold(self, rate: float) -> float:
        share = 1 - (1 - rate) ** (1 / self.draws)
        allowed = math.floor(share * (len(self.ratios) + 1) + 1e-9)
        return float(np.sort(self.ratios)[-max(1, min(allowed, len(self.ratios)))])

    def false_accept_rate(self, threshold: float) -> float:
        """It counts one more than were seen to pass: a few trials cannot show a rate of zero."""
        share = (1 + np.sum(self.ratios > threshold)) / (1 + len(self.ratios))
        return float(1 - (1 - share) ** self.draws)


class Candidates:
    def __init__(self, model: Any, calibration: Calibration, known: Mapping[str, Side]) -> None:
        self.model, self.calibration = model, calibration
        self.names, self.texts = list(known), list(known.values())
        self.vectors = side_vectors(model, self.texts)
        self.words = np.array([*map(words_in, self.texts)])
        self.measured: dict[int, NDArray[np.float64]] = {}
        a, b = np.triu_indices(min(len(known), PROBES), 1)
        scores = row_products(self.vectors, np.stack([a, b], axis=1))
        self.among_them = calibration.line.unbounded(scores, self.words[a], self.words[b])

    def _llr(self, sides: list[Side]) -> NDArray[np.float64]:
        scores = side_vectors(self.model, sides) @ self.vectors.T
        words = np.array([*map(words_in, sides)])[:, None]
        return np.asarray(self.calibration.line.unbounded(scores, words, self.words))

    def _left_out(self, words: int) -> NDArray[np.float64]:
        """The ratios that so many words of one candidate get from each of the others."""
        random, able = Random(0), np.flatnonzero(self.words >= words).tolist()
        if not able or len(self.names) < 2:
            return np.empty((0, 1))
        owners = np.resize(random.sample(able, len(able)), min(PROBES, PROBES_EACH * len(able)))
        shuffled = (random.sample(self.texts[row], len(self.texts[row])) for row in owners)
        ratios = self._llr([first_words_of(texts, words) for texts in shuffled])
        others = np.arange(len(self.names)) != owners[:, None]
        return np.reshape(ratios[others], (len(owners), -1))

    def _non_targets(self, words: int) -> list[NonTargets]:
        """With few candidates, the different-author trials of the calibration count as well."""
        size = min(LONGEST_PROBE, round(2 ** (round(2 * math.log2(words)) / 2)))
        if size not in self.measured:
            self.measured[size] = self._left_out(size)
        ratios, found = self.measured[size], []
        if len(ratios):
            found.append(NonTargets(ratios.max(axis=1), 1, "texts of candidates, left out in turn"))
        if len(ratios) < PROBES_EACH * FEWEST_CANDIDATES:
            stored, shorter = self.calibration.strangers, min(words, np.median(self.words))
            nearest = np.array(stored[min(stored, key=lambda n: abs(math.log(int(n) / shorter)))])
            if len(ratios):  # texts of another kind can all look alike to the model
                nearest += max(0, np.median(ratios) - np.median(nearest))
            found.append(NonTargets(nearest, len(self.names), "pairs from the model's calibration"))
        return found

    def attribute(self, side: Side, rate: float, listed: int) -> dict[str, Any]:
        ratios, non_targets = self._llr([side])[0], self._non_targets(words_in(side))
        threshold = max(0, *(trials.threshold(rate) for trials in non_targets))
        accepted = max(trials.false_accept_rate(threshold) for trials in non_targets)
        order, line = np.argsort(-ratios, kind="stable"), self.calibration.line
        warnings = [*side_warnings(side, "The text", self.calibration)]
        warnings += [*model_warnings(self.calibration), *population_warnings(self.among_them)]
        if accepted > rate + 1e-9:
            warnings.append(f"There are too few trials to reach a false-accept rate of {rate:g}.")
        return {
            "author": self.names[order[0]] if ratios[order[0]] > threshold else None,
            "words": words_in(side),
            "false_accept_rate": accepted,
            "measured_on": " and ".join(
                f"{len(trials.ratios)} {trials.source}" for trials in non_targets
            ),
            "candidates": [
                {"author": self.names[row], "likelihood_ratio": math.exp(llr)}
                | {"verbal": in_words(llr), "words": int(self.words[row])}
                for row, llr in zip(order[:listed], line.bounded(ratios[order]), strict=False)
            ],
            "warnings": warnings,
        }
