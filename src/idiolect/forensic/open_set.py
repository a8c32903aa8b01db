"""The threshold that writers who are no candidates pass no more often than is asked."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtri

from idiolect.evaluation.calibration import Values
from idiolect.methods.comparing import Rows


@dataclass(frozen=True)
class OpenSet:
    """What writers who are no candidates reach, and what true authors do."""

    outsiders: Values
    trials: float  # they count as so many independent ones
    draws: float  # so many of them make one attribution
    authors: Values
    true_writers: int
    source: str
    # A new outsider is counted as having passed. Two candidates who resemble each other give the
    # same trial twice, so among candidates she counts for up to two.
    unseen: float = 1

    def _share(self, rate: float) -> float:
        return float(1 - (1 - rate) ** (1 / self.draws))

    def shows(self, rate: float) -> bool:
        """Whether the trials are enough to count so low a rate."""
        return self._share(rate) * (1 + self.trials) >= self.unseen - 1e-9

    def threshold(self, rate: float) -> float:
        """Beyond what can be counted, the upper half of the trials is taken for an exponential
        tail, which is the longer the fewer they are."""
        ordered, share = np.sort(self.outsiders), self._share(rate)
        if self.shows(rate):
            passing = (share * (1 + self.trials) - self.unseen) / self.trials * len(ordered)
            return float(ordered[-1 - min(math.floor(passing + 1e-6), len(ordered) - 1)])
        middle, count = np.median(ordered), self.trials / self.unseen / 2
        excess = 2 * np.mean((ordered - middle).clip(0))
        return float(max(ordered[-1], middle + excess * count * ((2 * share) ** (-1 / count) - 1)))


def independent_trials(values: Values, writers: Rows) -> float:
    """As how many they count: from one a writer, if hers are all alike, up to their number.

    How alike they are is their intraclass correlation, at the upper end of what is likely.
    """
    by_writer = pd.Series(values).groupby(writers)
    if not (spare := len(values) - (count := by_writer.ngroups)):
        return float(count)
    means, each = (
        by_writer.transform("mean").to_numpy(),
        (by_writer.size() ** 2).sum() / len(values),
    )
    between = np.square(means - values.mean()).sum() / (count - 1)
    ratio = (
        between / (np.square(values - means).sum() / spare + 1e-12) / fdtri(count - 1, spare, 0.2)
    )
    return float(len(values) / (1 + (each - 1) * max(0, (ratio - 1) / (ratio + each - 1))))
