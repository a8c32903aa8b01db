"""Table 13: how well classifiers recover a group from a text, as macro-F1."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.unsupported import require_supported
from idiolect.corpus.words import first_words
from idiolect.definitions import imported
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, notes, resampled
from idiolect.experiments.probes import FAMILIES, Probes
from idiolect.frames import read_frame
from idiolect.methods.base import Hardware
from idiolect.progress import progress
from idiolect.seeds import derive_seed

SAMPLES = 500


class Outcome(NamedTuple):
    """Of one trial, for each test text."""

    authors: NDArray[np.int64]
    truth: NDArray[np.int64]
    predicted: NDArray[np.int64]


def macro_f1(outcome: Outcome, author_weights: NDArray[Any]) -> float:
    """scikit-learn's figure, at a cost that a bootstrap can pay."""
    weights, (_, truth, predicted) = author_weights[outcome.authors], outcome
    size = 1 + int(max(truth.max(), predicted.max()))
    hits = np.bincount(truth, weights * (truth == predicted), size)
    totals = np.bincount(truth, weights, size) + np.bincount(predicted, weights, size)
    return float(np.mean(2 * hits[totals > 0] / totals[totals > 0]))


def mean_f1(outcomes: Sequence[Outcome], authors: int, seed: int) -> Row:
    """Exponential weights (the Bayesian bootstrap) leave no small group empty."""
    random = np.random.default_rng(seed)

    def mean(weights: NDArray[Any]) -> float:
        return float(np.mean([macro_f1(outcome, weights) for outcome in outcomes]))

    values = [mean(random.exponential(size=authors)) for _ in range(SAMPLES)]
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    measured = {"f1": mean(np.ones(authors)), "f1_low": low, "f1_high": high}
    return measured | resampled("f1", values, authors, seed)


CONDITIONS = ("by author", "by text", "shuffled")
Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Trial:
    train: Rows
    labels: NDArray[np.int64]  # of the training rows alone
    test: Rows
    seed: int  # of 32 bits, for scikit-learn


@dataclass(frozen=True)
class Context:
    settings: Probes
    hardware: Hardware
    folder: list[Path]  # the pretrained encoder or the trained model, if the family needs one
    encoder: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Classifier:
    predict: Callable[[Trial], NDArray[np.int64]]
    behind: Row | None = None  # its model's training and notes


def draw_trial(
    texts: pd.DataFrame, condition: str, test_share: float, seed: int
) -> tuple[Trial, NDArray[np.int64]]:
    """The trial, and its test rows' labels. Only `by text` lets an author be on both sides."""
    random = np.random.default_rng(seed)
    labels, authors = (pd.factorize(texts[name], sort=True)[0] for name in ("label", "author"))
    label_of = labels[np.unique(authors, return_index=True)[1]]
    of_authors = bool((label_of[authors] == labels).all())  # and not of texts, like the domain
    if condition == "shuffled":
        label_of = random.permutation(label_of)
        labels = label_of[authors] if of_authors else random.permutation(labels)
    if condition == "by text":
        units, strata = np.arange(len(labels)), labels
    else:
        units, strata = authors, label_of * of_authors
    held_out = [
        random.permutation(members)[: math.ceil(test_share * len(members))]
        for members in (np.flatnonzero(strata == stratum) for stratum in np.unique(strata))
    ]
    in_test = np.isin(units, np.concatenate(held_out))
    train, test = np.flatnonzero(~in_test), np.flatnonzero(in_test)
    if len(set(labels[train])) < 2:
        raise Unsupported("the training side of a split has fewer than 2 groups")
    return Trial(train, labels[train], test, seed % 2**32), labels[test]


def _measured(texts: pd.DataFrame, family: str, context: Context, seed: int) -> Iterator[Row]:
    settings = context.settings
    # Every classifier meets the same trials.
    trials = {
        condition: [
            draw_trial(texts, condition, settings["test_share"], derive_seed(seed, condition, run))
            for run in range(settings["seeds"])
        ]
        for condition in CONDITIONS
    }
    excerpts = [first_words(text, settings["words"]) for text in texts["text"]]
    classifiers: list[Classifier] = imported(FAMILIES[family].function)(excerpts, context)
    authors = pd.factorize(texts["author"])[0]
    sizes = {"groups": texts["label"].nunique(), "authors": texts["author"].nunique()}
    sizes |= {"texts": len(texts), "seeds": settings["seeds"]}
    with progress("Probing", "conditions", len(classifiers) * len(trials)) as counter:
        for name, classifier in zip(FAMILIES[family].classifiers, classifiers, strict=True):
            for condition, drawn in trials.items():
                outcomes = [
                    Outcome(authors[trial.test], truth, classifier.predict(trial))
                    for trial, truth in drawn
                ]
                row: Row = {"classifier": name, "split": condition}
                row |= mean_f1(outcomes, sizes["authors"], seed)
                row |= sizes | (classifier.behind or {})
                if any(len(set(outcome.predicted)) == 1 for outcome in outcomes):
                    row["note"] = notes(row.get("note"), "a trial predicted one group throughout")
                yield row
                counter.update()


def probe_rows(groups: Path, family: str, context: Context, seed: int) -> list[Row]:
    try:
        require_supported(groups)
        return list(_measured(read_frame(groups), family, context, seed))
    except Unsupported as reason:
        return [
            {"classifier": name, "note": not_run(reason)} for name in FAMILIES[family].classifiers
        ]


def probe_groups(
    groups: Path,
    folder: list[Path],
    family: str,
    settings: Probes,
    encoder: Mapping[str, Any] | None,
    seed: int,
    hardware: Hardware,
) -> list[Row]:
    return probe_rows(groups, family, Context(settings, hardware, folder, encoder), seed)
