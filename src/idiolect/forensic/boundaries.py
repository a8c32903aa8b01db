"""A classifier of the boundaries between paragraphs, learnt from documents with known changes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from idiolect.evaluation.calibration import Values, logistic
from idiolect.forensic.scorers import AnyMethod, TooSmall
from idiolect.forensic.spaces import KINDS, Kind, Spaces, counted
from idiolect.progress import progress
from idiolect.text import ngrams
from idiolect.text.coded import characters

FOLDS, FEWEST_OF_A_KIND = 3, 30
RATES, COMMONEST = 70, 2000  # characters whose rates are read, and n-grams of each kind
REACHES = (2, 3, 6)  # paragraphs on each side of a boundary
SINGLE_CHARACTERS = Kind(characters, 1, 1)
# The two paragraphs of a boundary, and their neighbours, counted from the one before it.
COMPARED = [(0, 1), (-1, 0), (1, 2), (-1, 1), (0, 2), (-1, 2)]


class Solved(NamedTuple):
    paragraphs: list[str]
    changes: list[bool]
    group: int  # no two groups share a writer, as far as that is known
    new_subjects: list[bool] | None = None  # of a document that was put together


def likenesses(spaces: Spaces, paragraphs: Sequence[str]) -> Values:
    """By space, the cosine of each paragraph with each."""
    return np.array([rows @ rows.T for rows in spaces.vectors([[p] for p in paragraphs])], float)


def _across_stretches(alike: Values, at: int, reach: int) -> list[float]:
    """Of the paragraphs before and after a boundary: their likeness, and that within each side."""
    before, after = np.arange(max(0, at - reach), at), np.arange(at, min(len(alike), at + reach))
    within = np.concatenate(
        [alike[np.ix_(s, s)][np.triu_indices(len(s), 1)] for s in (before, after)]
    )
    across = alike[np.ix_(before, after)].mean()
    return [across, across - within.mean() if len(within) else 0]


class Measured(NamedTuple):
    features: Values  # a row for each boundary
    habits: scipy.sparse.csr_array  # the common n-grams that both paragraphs have, or only one
    alike: Values  # each paragraph with each


class BoundaryModel:
    """Boosted trees on how alike the paragraphs round a boundary are, on their lengths and rates of
    characters, and on a linear model of the habits that they share."""

    def __init__(self, method: AnyMethod, solved: Sequence[Solved]) -> None:
        # Slow to import, and no other question needs them.
        from sklearn.ensemble import HistGradientBoostingClassifier
        from sklearn.linear_model import LogisticRegression

        changed = np.array([change for document in solved for change in document.changes], bool)
        if (
            min(changed.sum(), (~changed).sum()) < FEWEST_OF_A_KIND
            or len({d.group for d in solved}) < FOLDS
        ):
            raise TooSmall(
                f"The reference gives {changed.sum()} changes and {(~changed).sum()} other "
                f"boundaries, and a probability needs at least {FEWEST_OF_A_KIND} of each."
            )
        sample = list(dict.fromkeys(p for document in solved for p in document.paragraphs))
        self.spaces, sample = (
            Spaces(method, [[p] for p in sample]),
            sample[:: 1 + len(sample) // 5000],
        )
        # Outlines' cosines spread far more widely than words', and would drown them in a mean.
        some = likenesses(self.spaces, sample[:: 1 + len(sample) // 300])
        self.spreads = some[:, *np.triu_indices(some.shape[1], 1)].std(axis=1) + 1e-9
        self.rates = ngrams.commonest(counted(SINGLE_CHARACTERS, sample).sign(), RATES)
        common = [ngrams.commonest(counted(k, sample).sign(), COMMONEST) for k in KINDS.values()]
        self.selections = [*map(ngrams.selecting, [self.rates, *common])]
        measured = []
        with progress("Learning", "documents", len(solved)) as counter:
            for document in solved:
                measured.append(self._measured(document.paragraphs))
                counter.update()
        features = np.vstack([own.features for own in measured])
        habits = scipy.sparse.vstack([own.habits for own in measured], "csr")
        folds = np.array([d.group % FOLDS for d in solved for _ in d.changes])

        # Each model is fitted without one fold, whose figures are then what a new document's are.
        self.linear, self.trees, held_out = [], [], np.zeros(len(changed))
        for fold in range(FOLDS):
            linear = LogisticRegression(C=0.0025, solver="liblinear")
            self.linear.append(linear.fit(habits[folds != fold], changed[folds != fold]))
            held_out[folds == fold] = linear.decision_function(habits[folds == fold])
        features = np.c_[features, held_out]
        for fold in range(FOLDS):
            trees = HistGradientBoostingClassifier(
                learning_rate=0.05,
                max_iter=150,
                max_features=0.3,
                early_stopping=False,
                random_state=0,
            )
            self.trees.append(trees.fit(features[folds != fold], changed[folds != fold]))
            held_out[folds == fold] = trees.decision_function(features[folds == fold])
        self.calibration = LogisticRegression().fit(held_out[:, None], changed)
        subjects = [new for d in solved for new in d.new_subjects or [False] * len(d.changes)]
        by_one = np.array([not any(d.changes) for d in solved for _ in d.changes])
        self.new_subjects = np.sort(self._probabilities(held_out)[subjects & by_one])
        adjacent = np.concatenate([own.alike.diagonal(1) for own in measured])
        self.standard = adjacent.mean(), adjacent.std() + 1e-9
        # Stretches that lie apart share no subject, and so are like the boundaries between texts.
        used = np.array(subjects) if any(subjects) else np.ones(len(changed), bool)
        scores = (adjacent[used] - self.standard[0]) / self.standard[1]
        self.line = logistic(scores, ~changed[used], np.ones(len(scores)), len(solved))

    def _measured(self, paragraphs: Sequence[str]) -> Measured:
        alike, count = likenesses(self.spaces, paragraphs), len(paragraphs) - 1
        padded, at = (
            np.pad(alike, [(0, 0), (1, 1), (1, 1)], constant_values=-1),
            np.arange(count) + 1,
        )
        rates, *common = (
            select(counted(kind, paragraphs))
            for kind, select in zip(
                [SINGLE_CHARACTERS, *KINDS.values()], self.selections, strict=True
            )
        )
        rates, has = rates.toarray(), scipy.sparse.hstack(common, "csr").sign()
        # The first and the last character show how a writer opens and closes a paragraph.
        form = np.array(
            [[len(p), *(min(255, ord(c)) for c in f"{p} "[0] + f" {p}"[-1])] for p in paragraphs]
        )
        features = [padded[:, at + a, at + b].T for a, b in COMPARED]
        mean = np.average(alike, axis=0, weights=self.spaces.weights / self.spreads)
        features += [
            np.array([_across_stretches(mean, n, reach) for n in at.tolist()]) for reach in REACHES
        ]
        features += [form[:-1], form[1:], np.c_[at, at[::-1]]]
        features += [np.minimum(rates[:-1], rates[1:]), np.maximum(rates[:-1], rates[1:])]
        habits = scipy.sparse.hstack([has[:-1] * has[1:], abs(has[:-1] - has[1:])], "csr")
        return Measured(np.hstack(features), habits, mean)

    def _probabilities(self, scores: Values) -> Values:
        return np.asarray(self.calibration.predict_proba(scores[:, None])[:, 1])

    def weigh(self, paragraphs: Sequence[str]) -> tuple[Values, Values, Values]:
        """Each boundary's score and its probability of a change; and for each two paragraphs, the
        log ratio that they have one author."""
        features, habits, alike = self._measured(paragraphs)
        features = np.c_[
            features, np.mean([m.decision_function(habits) for m in self.linear], axis=0)
        ]
        scores = np.mean([trees.decision_function(features) for trees in self.trees], axis=0)
        llr = self.line[0] * (alike - self.standard[0]) / self.standard[1] + self.line[1]
        return scores, self._probabilities(scores), llr

    def threshold(self, rate: float) -> float:
        """A half, or the probability that only this share of mere changes of subject exceed."""
        if not len(self.new_subjects):
            return 0.5
        passing = max(1, int(rate * len(self.new_subjects)))
        return max(0.5, float(self.new_subjects[-passing]))
