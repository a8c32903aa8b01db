"""Calibrating a model on trials: comparisons with a known answer, by authors that it never saw.

The trials have many amounts of text, and are measured across folds of authors.
"""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pandas as pd
import scipy

from idiolect.corpus.schema import CORPUS, read_test_texts
from idiolect.corpus.words import count_words, first_words
from idiolect.errors import Unsupported
from idiolect.evaluation.calibration import (
    CALIBRATION,
    Calibration,
    Familiarity,
    Line,
    Values,
    cllr,
    cllr_min,
    equal_error_rate,
    usual_rates,
)
from idiolect.evaluation.register import fit_register
from idiolect.evaluation.rows import Row, not_run, training_behind
from idiolect.evaluation.sides import LoadedEmbedder, Side, compare, side_vectors, words_in
from idiolect.evaluation.typicality import Neighbours
from idiolect.files import write_json
from idiolect.methods.base import Hardware
from idiolect.methods.folder import read_description, write_description
from idiolect.methods.models import load_model, normaliser

AMOUNTS = (25, 50, 100, 200, 400, 800, 1600)  # words a side
FOLDS, FEWEST_AUTHORS = 2, 8
COHORT_AUTHORS, COHORT_SIDES, COHORT_WORDS = 30, 800, 280  # at least; at most; about
NEIGHBOUR_AUTHORS = 250  # of each fold
REGISTER_AUTHORS = 400
CURVE_POINTS, RELIABILITY_BINS = 101, 10


@dataclass(frozen=True)
class _Half:
    author: str
    domain: object  # of its first text
    sides: dict[int, int]  # for each amount that it reaches, a position in the list of sides


def first_words_of(texts: Iterable[str], words: int) -> list[str]:
    side: list[str] = []
    for text in texts:
        if words <= 0:
            break
        side.append(first_words(text, words))
        words -= count_words(text)
    return side


def _contexts(texts: pd.DataFrame) -> pd.Series:
    return texts["thread"].fillna(texts["document"]).fillna(texts["text_id"].astype(str))


def _halves(texts: pd.DataFrame, sides: list[Side], random: Random) -> list[_Half]:
    """A thread or a document lies on one side only, or the trials would match topics."""
    contexts = _contexts(texts)
    order = random.sample(distinct := sorted(set(contexts)), len(distinct))
    turns = contexts.map({context: turn for turn, context in enumerate(order)})
    halves = []
    for _, half in texts.assign(turn=turns).sort_values(["turn", "text_id"]).groupby(turns % 2):
        words, places = words_in(half["text"].tolist()), {}
        for amount in (amount for amount in AMOUNTS if amount <= words):
            places[amount] = len(sides)
            sides.append(first_words_of(half["text"], amount))
        halves.append(_Half(half["author"].iloc[0], half["domain"].fillna("").iloc[0], places))
    return [half for half in halves if half.sides]


def _trials(
    authors: list[list[_Half]], random: Random
) -> Iterator[tuple[int, int, int, int, bool, str]]:
    """Each same-author trial has a matched negative: another author's side of the same amount, and
    from the same domain if there is one."""
    pools: dict[tuple[int, object], list[_Half]] = defaultdict(list)
    for half in (half for halves in authors for half in halves):
        for amount in half.sides:
            pools[amount, half.domain].append(half)
            pools[amount, None].append(half)
    for first, second in authors:
        for a in first.sides:
            for b in sorted({a, random.choice(list(second.sides))} & set(second.sides)):
                near = pools[b, second.domain][:500], pools[b, None][:500]
                others = ([half for half in pool if half.author != first.author] for pool in near)
                if non_targets := next(filter(None, others), None):
                    yield first.sides[a], second.sides[b], a, b, True, first.author
                    yield (
                        first.sides[a],
                        random.choice(non_targets).sides[b],
                        a,
                        b,
                        False,
                        first.author,
                    )


def draw_trials(
    texts: pd.DataFrame, max_authors: int, seed: int
) -> tuple[list[Side], pd.DataFrame, int]:
    """The sides, the trials and the number of authors. No trial joins two folds."""
    random, sides, authors = Random(seed), list[Side](), list[list[_Half]]()
    rows_of = texts.groupby("author").indices
    for author in random.sample(sorted(rows_of), len(rows_of)):
        if len(authors) < max_authors:
            halves = _halves(texts.iloc[rows_of[author]], sides, random)
            authors += [halves] * (len(halves) == 2)
    if len(authors) < FEWEST_AUTHORS:
        raise Unsupported(
            f"{len(authors)} test authors have {AMOUNTS[0]} words in each of two threads or "
            f"documents, of {FEWEST_AUTHORS} needed"
        )
    rows = [
        (*trial, fold) for fold in range(FOLDS) for trial in _trials(authors[fold::FOLDS], random)
    ]
    columns = ["a", "b", "words_a", "words_b", "same", "author", "fold"]
    return sides, pd.DataFrame(rows, columns=columns), len(authors)


def cross_calibrated(trials: pd.DataFrame, authors: int) -> pd.DataFrame:
    """Each fold's ratios come from a line that was fitted to the other authors."""
    folds = []
    for fold, held_out in trials.groupby("fold"):
        line = Line.fit(trials[trials["fold"] != fold], authors - authors // FOLDS)
        unbounded = line.unbounded(held_out["score"], held_out["words_a"], held_out["words_b"])
        folds.append(held_out.assign(unbounded=unbounded, llr=line.bounded(unbounded)))
    return pd.concat(folds).assign(words=lambda rows: np.minimum(rows["words_a"], rows["words_b"]))


def _cohort(sides: list[Side], trials: pd.DataFrame) -> list[int]:
    """The positions of those of these trials' sides that are of a middling length."""
    rows = np.unique(trials[["a", "b"]]).tolist()
    rows.sort(key=lambda row: abs(np.log(words_in(sides[row]) / COHORT_WORDS)))
    return list(rows[: min(COHORT_SIDES, (len(rows) + 1) // 2)])


def _normalised(vectors: Any, sides: list[Side], trials: pd.DataFrame) -> tuple[Values, Neighbours]:
    """Each trial's score among the other fold's authors, and what a case is then set against."""
    some = trials.groupby("fold", group_keys=False)[trials.columns].apply(
        lambda fold: fold[fold["author"].isin(fold["author"].unique()[:NEIGHBOUR_AUTHORS])]
    )
    fitted = [
        Neighbours.fit(vectors[_cohort(sides, some[some["fold"] != n])]) for n in range(FOLDS)
    ]
    by_cohort = [found.scores(vectors, trials[["a", "b"]].to_numpy()) for found in fitted]
    return np.choose(trials["fold"], by_cohort), fitted[0]


def _writers(
    texts: pd.DataFrame, authors: pd.Series, plain: Callable[[str], str] | None
) -> list[Side]:
    """Some of the authors' documents, as a case's would be prepared."""
    chosen = texts[texts["author"].isin(authors.unique()[:REGISTER_AUTHORS])]
    documents = chosen.groupby(["author", _contexts(chosen)])["text"].agg(" ".join)
    return list(documents.map(plain or str).groupby(level=0).agg(list))


def _measured(trials: pd.DataFrame) -> Row:
    given = trials["same"].to_numpy(), trials["llr"].to_numpy()
    measures = {"cllr": cllr, "cllr_min": cllr_min, "eer": equal_error_rate}
    return {name: measure(*given) for name, measure in measures.items()} | {"trials": len(trials)}


def _points(trials: pd.DataFrame) -> Iterator[Row]:
    shares = np.linspace(0, 1, CURVE_POINTS)
    for same, group in trials.groupby("same"):
        ratios = np.quantile(group["llr"] / np.log(10), shares)
        for x, y in zip(ratios.tolist(), shares.tolist(), strict=True):
            yield {"curve": "same" if same else "different", "x": x, "y": y if same else 1 - y}
    stated = scipy.special.expit(trials["llr"])
    for _, group in trials.assign(stated=stated).groupby((stated * RELIABILITY_BINS).astype(int)):
        x, y = group["stated"].mean(), group["same"].mean()
        yield {"curve": "reliability", "x": x, "y": y, "trials": len(group)}


def calibrate(
    folder: Path,
    corpus: Path,
    splits: Path,
    output: Path,
    max_authors: int,
    seed: int,
    hardware: Hardware,
) -> dict[str, list[Row]]:
    """`output` becomes a copy of the model, with its calibration if the corpus supports one."""
    description = read_description(folder)
    shutil.copytree(folder, output, ignore=shutil.ignore_patterns(".*"))
    try:
        texts = read_test_texts(corpus, splits, CORPUS.names).to_pandas()
        sides, trials, authors = draw_trials(texts, max_authors, seed)
        model, pairs = load_model(folder, hardware), trials[["a", "b"]].to_numpy()
        neighbours = None
        if isinstance(model, LoadedEmbedder) and authors >= COHORT_AUTHORS:
            scores, neighbours = _normalised(side_vectors(model, sides), sides, trials)
        else:
            scores = compare(model, sides, pairs)
    except Unsupported as reason:
        facts = description.facts | {"uncalibrated": str(reason)}
        write_description(output, replace(description, facts=facts))
        rows = [training_behind(description, not_run(reason))]
        return {"calibration": rows, "calibration_points": rows}

    trials = cross_calibrated(trials.assign(score=scores), authors)
    overall = _measured(trials)
    writers = _writers(texts, trials["author"], normaliser(description.settings))
    calibration = Calibration(
        Line.fit(trials, authors),
        Familiarity.fit(sides),
        authors,
        overall["cllr"],
        neighbours,
        corpus=fit_register(writers, range(len(writers)))[0],
        rates=usual_rates(writers),
    )
    write_json(output / CALIBRATION, asdict(calibration))
    facts = description.facts | {"calibration": overall | {"authors": authors}}
    write_description(output, replace(description, facts=facts))
    behind = training_behind(description)
    groups = [("all", trials), *trials.groupby("words")]
    return {
        "calibration": [
            {"words_a_side": str(words)} | _measured(group) | {"test_authors": authors} | behind
            for words, group in groups
        ],
        "calibration_points": [point | behind for point in _points(trials)],
    }
