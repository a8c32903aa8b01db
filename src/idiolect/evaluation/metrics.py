"""Accuracy, F1 and AUC of scored pairs, with intervals bootstrapped over authors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.schema import CELLS
from idiolect.evaluation.rows import Row, resampled, training_behind
from idiolect.evaluation.seeds import seed_errors
from idiolect.frames import read_frame
from idiolect.methods.folder import read_description
from idiolect.seeds import derive_seed

METRICS = ("accuracy", "f1", "auc")


class WeightedMetrics:
    """scikit-learn's figures for any weighting of the pairs, with the scores sorted only once."""

    def __init__(
        self, same: NDArray[np.bool_], scores: NDArray[np.floating], threshold: float
    ) -> None:
        self.same = same
        levels, self.ranks = np.unique(scores, return_inverse=True)
        self.accepted = levels.astype(np.float64) > threshold

    def __call__(self, weights: NDArray[Any]) -> tuple[float, float, float]:
        positives = np.bincount(self.ranks, weights * self.same)
        negatives = np.bincount(self.ranks, weights * ~self.same)
        if not positives.any() or not negatives.any():
            return np.nan, np.nan, np.nan
        hits = positives[self.accepted].sum()
        errors = negatives[self.accepted].sum() + positives[~self.accepted].sum()
        outscored = np.cumsum(negatives) - negatives / 2  # a tie counts half
        return (
            1 - errors / weights.sum(),
            2 * hits / (2 * hits + errors),
            float(positives @ outscored) / (positives.sum() * negatives.sum()),
        )


def measure(scored: pd.DataFrame, threshold: float, samples: int, seed: int) -> Row:
    """Each metric with its 95% percentile interval, as `auc`, `auc_low`, `auc_high` and so on."""
    return measure_seeds(scored, [(scored["score"].to_numpy(), threshold)], samples, seed)


def measure_seeds(
    pairs: pd.DataFrame,
    trainings: Sequence[tuple[NDArray[np.floating], float]],
    samples: int,
    seed: int,
) -> Row:
    """The mean over trainings, each given by its scores of the pairs and its threshold.

    Authors are drawn with replacement. A same-author pair counts as often as its author was
    drawn, and a different-author pair as the product of its two authors' counts.
    """
    same = pairs["same_author"].to_numpy()
    metrics = [WeightedMetrics(same, scores, threshold) for scores, threshold in trainings]
    codes, authors = pd.factorize(pd.concat([pairs["author_a"], pairs["author_b"]]))
    a, b = np.split(codes, 2)
    random = np.random.default_rng(seed)
    each = np.array([metric(np.ones(len(a))) for metric in metrics])
    values = seed_errors(each, samples, seed)
    for sample in range(samples):
        drawn = np.bincount(
            random.integers(len(authors), size=len(authors)), minlength=len(authors)
        )
        weights = drawn[a] * np.where(same, 1.0, drawn[b])
        values[sample] += np.mean([metric(weights) for metric in metrics], axis=0)
    lows, highs = np.nanquantile(values, [0.025, 0.975], axis=0).clip(0, 1)
    result = resampled("auc", values[:, METRICS.index("auc")], [*authors], seed)
    for name, value, low, high in zip(METRICS, each.mean(axis=0), lows, highs, strict=True):
        result |= {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
    return result


@dataclass(frozen=True)
class Run:
    corpus: str
    labels: dict[str, Any]
    column: str
    folder: Path
    scores: Path
    seed_name: str
    seed: int = 1


def by_row(runs: Iterable[Run]) -> list[list[Run]]:
    """Each first seed's run, with those of the further seeds that follow it."""
    rows: list[list[Run]] = []
    for run in runs:
        rows += [[]] if run.seed == 1 else []
        rows[-1].append(run)
    return rows


def accuracy_by_cell(scored: pd.DataFrame, threshold: float) -> dict[str, float | None]:
    correct = (scored["score"].astype(float) > threshold) == scored["same_author"]
    means = correct.groupby([scored["same_author"], scored["same_domain"]]).mean().to_dict()
    return {name: means.get(cell) for name, cell in CELLS.items()}


def score_row(
    runs: Sequence[Run], samples: int, seed: int, fact: str | None = None, by_cell: bool = False
) -> Row:
    """A row in a table of scores, from one training's seeds. `fact` adds a fact of model.json."""
    run, models = runs[0], [read_description(run.folder) for run in runs]
    tests = [read_frame(run.scores, filters=[("split", "==", "test")]) for run in runs]
    trained = [(model, test) for model, test in zip(models, tests, strict=True) if len(test)]
    model, test = trained[0] if trained else (models[0], tests[0])
    row: Row = {"corpus": run.corpus, **run.labels}
    remark = None
    if by_cell:
        row |= accuracy_by_cell(test, model.threshold)
        if len(test) and test["same_domain"].nunique() == 1:
            lacking = "across domains" if test["same_domain"].all() else "within a domain"
            remark = f"no test pair lies {lacking}"
    elif test.empty:
        row |= {metric + end: None for metric in METRICS for end in ("", "_low", "_high")}
    else:
        # Every model of a corpus meets the same resamples.
        seed = derive_seed(seed, "bootstrap", run.seed_name)
        trainings = [(scored[run.column].to_numpy(), own.threshold) for own, scored in trained]
        row |= measure_seeds(test, trainings, samples, seed)
        if (test[run.column] > model.threshold).nunique() == 1:
            remark = "all pairs lie on one side of the threshold"
    row |= {
        "threshold": model.threshold if len(test) else None,
        "test_authors": pd.concat([test["author_a"], test["author_b"]]).nunique(),
        "test_pairs": len(test),
    }
    if (seeds := len(trained) * model.facts.get("folds", 1)) > 1:
        row["seeds"] = seeds
    if fact:
        row[fact] = model.facts.get(fact)
    return row | training_behind(model, remark)
