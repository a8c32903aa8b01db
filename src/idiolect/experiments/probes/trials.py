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
from idiolect.evaluation.seeds import seed_errors
from idiolect.experiments.probes import FAMILIES, Family, Probes
from idiolect.experiments.probes.conclusions import BY_AUTHOR, ITEMS_APART
from idiolect.experiments.probes.controls import CONTROLS, without_content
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
    """The mean over the splits. Its interval covers the choice of the authors and of the splits.

    Exponential weights (the Bayesian bootstrap) leave no small group empty.
    """
    random = np.random.default_rng(seed)

    def each(weights: NDArray[Any]) -> list[float]:
        return [macro_f1(outcome, weights) for outcome in outcomes]

    measured = each(np.ones(authors))
    values = seed_errors(measured, SAMPLES, seed)
    values += [np.mean(each(random.exponential(size=authors))) for _ in range(SAMPLES)]
    low, high = np.quantile(values, [0.025, 0.975]).clip(0, 1).tolist()
    row = {"f1": float(np.mean(measured)), "f1_low": low, "f1_high": high}
    return row | resampled("f1", values, authors, seed)


FEW_TEXTS, SPLITS_OF_FEW = 5000, 8  # with few texts a split is quick, and its choice matters most
Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Trial:
    train: Rows
    labels: NDArray[np.int64]  # of the training rows alone
    test: Rows
    seed: int  # of 32 bits, for scikit-learn
    number: int = 0  # among the splits of its kind


@dataclass(frozen=True)
class Context:
    settings: Probes
    hardware: Hardware
    folder: list[Path]  # the pretrained encoder, or each seed of the trained model, if it needs one
    encoder: Mapping[str, Any] | None = None
    function_words: Sequence[str] = ()  # if the family's controls are wanted


@dataclass(frozen=True)
class Classifier:
    predict: Callable[[Trial], NDArray[np.int64]]
    behind: Row | None = None  # its model's training and notes


def _with_items_apart(
    items: pd.Series, in_test: NDArray[np.bool_], random: np.random.Generator
) -> NDArray[np.bool_]:
    """The texts that stay when each item that both sides review goes to one of them, by lot."""
    codes = pd.factorize(items, sort=True)[0]
    shared = np.intersect1d(codes[in_test & (codes >= 0)], codes[~in_test])
    tested = shared[random.random(len(shared)) < 0.5]
    return np.asarray(~np.isin(codes, shared) | (np.isin(codes, tested) == in_test))


def draw_trial(
    texts: pd.DataFrame, condition: str, test_share: float, seed: int, number: int = 0
) -> tuple[Trial, NDArray[np.int64]]:
    """The trial, and its test rows' labels. Only `by text` lets an author be on both sides.

    Consecutive numbers test the parts of one random division in turn, as in cross-validation.
    """
    parts = round(1 / test_share)
    division, part = (number, 0) if condition == "shuffled" else divmod(number, parts)
    kind = BY_AUTHOR if condition == ITEMS_APART else condition  # both test the same authors
    random = np.random.default_rng(derive_seed(seed, kind, division))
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
    held_out = []
    for members in (np.flatnonzero(strata == stratum) for stratum in np.unique(strata)):
        in_turn = np.roll(random.permutation(members), -(part * len(members) // parts))
        held_out.append(in_turn[: math.ceil(test_share * len(members))])
    in_test, kept = np.isin(units, np.concatenate(held_out)), np.ones(len(units), bool)
    own_seed = derive_seed(seed, condition, "trial", number)
    if condition == ITEMS_APART:
        kept = _with_items_apart(texts["item"], in_test, np.random.default_rng(own_seed))
    train, test = np.flatnonzero(kept & ~in_test), np.flatnonzero(kept & in_test)
    if len(set(labels[train])) < 2 or not len(test):
        raise Unsupported("a split leaves fewer than 2 groups to train on, or no text to test")
    return Trial(train, labels[train], test, own_seed % 2**32, number), labels[test]


def _conditions(texts: pd.DataFrame, is_control: bool) -> list[str]:
    has_items = "item" in texts and texts["item"].notna().any()
    of_authors = (texts.groupby("author")["label"].nunique() == 1).all()
    apart = [ITEMS_APART] if has_items and of_authors else []
    return [BY_AUTHOR, *apart, *([] if is_control else ["by text"]), "shuffled"]


def _measured(
    texts: pd.DataFrame,
    classifier: Classifier,
    condition: str,
    splits: int,
    share: float,
    seed: int,
) -> Row:
    """Every classifier meets the same trials."""
    try:
        trials = [draw_trial(texts, condition, share, seed, number) for number in range(splits)]
    except Unsupported as reason:
        return {"note": not_run(reason)}
    authors = pd.factorize(texts["author"])[0]
    outcomes = [
        Outcome(authors[trial.test], truth, classifier.predict(trial)) for trial, truth in trials
    ]
    sizes = {"groups": texts["label"].nunique(), "authors": texts["author"].nunique()}
    row: Row = mean_f1(outcomes, sizes["authors"], seed) | sizes
    row |= {"texts": len(texts), "seeds": splits} | (classifier.behind or {})
    if any(len(set(outcome.predicted)) == 1 for outcome in outcomes):
        row["note"] = notes(row.get("note"), "a trial predicted one group throughout")
    return row


def _rows(texts: pd.DataFrame, family: Family, context: Context, seed: int) -> Iterator[Row]:
    settings = context.settings
    quick = len(texts) <= FEW_TEXTS and not family.slow
    splits = max(settings["seeds"], SPLITS_OF_FEW if quick else 1)
    excerpts = [first_words(text, settings["words"]) for text in texts["text"]]

    def rows_of(name: str, classifier: Classifier, is_control: bool) -> Iterator[Row]:
        conditions = _conditions(texts, is_control)
        with progress(f"Probing with {name}", "conditions", len(conditions)) as counter:
            for condition in conditions:
                row = _measured(texts, classifier, condition, splits, settings["test_share"], seed)
                yield {"classifier": name, "split": condition} | row
                counter.update()

    def classifiers(read: list[str]) -> dict[str, Classifier]:
        return dict(zip(family.classifiers, imported(family.function)(read, context), strict=True))

    for name, classifier in classifiers(excerpts).items():
        yield from rows_of(name, classifier, is_control=False)
    for control in CONTROLS if family.controlled and context.function_words else ():
        name = f"{family.controlled}-{control}"
        try:
            read = without_content(excerpts, control, context.function_words)
        except Unsupported as reason:
            yield {"classifier": name, "note": not_run(reason)}
        else:
            yield from rows_of(name, classifiers(read)[str(family.controlled)], is_control=True)


def probe_rows(groups: Path, family: str, context: Context, seed: int) -> list[Row]:
    try:
        require_supported(groups)
        return list(_rows(read_frame(groups), FAMILIES[family], context, seed))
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
    function_words: list[str],
    seed: int,
    hardware: Hardware,
) -> list[Row]:
    context = Context(settings, hardware, folder, encoder, function_words)
    return probe_rows(groups, family, context, seed)
