"""How good likelihood ratios are (Brümmer & du Preez, 2006). `llr` is their natural logarithm."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_curve

Truth = NDArray[np.bool_]
Values = NDArray[np.float64]


def cllr(same: Truth, llr: Values) -> float:
    """The cost in bits: 0 is perfect, and 1 is what always answering "no idea" costs."""
    costs = np.logaddexp(0, np.where(same, -llr, llr)) / np.log(2)
    return float(costs[same].mean() + costs[~same].mean()) / 2


def cllr_min(same: Truth, llr: Values) -> float:
    """What the best calibration of these very trials would cost."""
    weights = np.where(same, 1 / same.sum(), 1 / (~same).sum())
    return cllr(same, logit(IsotonicRegression().fit_transform(llr, same, sample_weight=weights)))


def equal_error_rate(same: Truth, llr: Values) -> float:
    false_accepts, accepts, _ = roc_curve(same, llr, drop_intermediate=False)
    return float(np.interp(0, false_accepts - (1 - accepts), false_accepts))
