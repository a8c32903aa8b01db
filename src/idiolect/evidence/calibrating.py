"""Calibrating a model on its test authors, and measuring that on authors it was not fitted to."""

import shutil
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from idiolect.corpus.schema import CORPUS, read_test_texts
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, training_behind
from idiolect.evidence.calibration import CALIBRATION, Calibration, Line
from idiolect.evidence.comparing import compare
from idiolect.evidence.familiarity import Familiarity
from idiolect.evidence.measures import cllr, cllr_min, equal_error_rate
from idiolect.evidence.trials import FOLDS, draw_trials
from idiolect.files import write_json
from idiolect.models.folder import read_description, write_description
from idiolect.models.hardware import Hardware
from idiolect.models.scoring import load_model

CURVE_POINTS, RELIABILITY_BINS = 101, 10


def cross_calibrated(trials: pd.DataFrame, authors: int) -> pd.DataFrame:
    """Each fold's ratios come from a line that was fitted to the other authors."""
    folds = []
    for fold, own in trials.groupby("fold"):
        line = Line.fit(trials[trials["fold"] != fold], authors - authors // FOLDS)
        unbounded = line.unbounded(own["score"], own["words_a"], own["words_b"])
        folds.append(own.assign(unbounded=unbounded, llr=line.bounded(unbounded)))
    return pd.concat(folds).assign(words=lambda own: np.minimum(own["words_a"], own["words_b"]))


def _measured(trials: pd.DataFrame) -> Row:
    given = trials["same"].to_numpy(), trials["llr"].to_numpy()
    measures = {"cllr": cllr, "cllr_min": cllr_min, "eer": equal_error_rate}
    return {name: measure(*given) for name, measure in measures.items()} | {"trials": len(trials)}


def _points(trials: pd.DataFrame) -> Iterator[Row]:
    shares = np.linspace(0, 1, CURVE_POINTS)
    for same, own in trials.groupby("same"):
        ratios = np.quantile(own["llr"] / np.log(10), shares)
        for x, y in zip(ratios.tolist(), shares.tolist(), strict=True):
            yield {"curve": "same" if same else "different", "x": x, "y": y if same else 1 - y}
    stated = expit(trials["llr"])
    for _, own in trials.assign(stated=stated).groupby((stated * RELIABILITY_BINS).astype(int)):
        x, y = own["stated"].mean(), own["same"].mean()
        yield {"curve": "reliability", "x": x, "y": y, "trials": len(own)}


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
        scores = compare(load_model(folder, hardware), sides, trials[["a", "b"]].to_numpy())
    except Unsupported as reason:
        facts = description.facts | {"uncalibrated": str(reason)}
        write_description(output, replace(description, facts=facts))
        rows = [training_behind(description, not_run(reason))]
        return {"calibration": rows, "calibration_points": rows}

    trials = cross_calibrated(trials.assign(score=scores), authors)
    overall, strangers = _measured(trials), trials[~trials["same"]].groupby("words")["unbounded"]
    calibration = Calibration(
        Line.fit(trials, authors),
        Familiarity.fit(sides),
        authors,
        overall["cllr"],
        {str(words): sorted(own.round(3)) for words, own in strangers},
    )
    write_json(output / CALIBRATION, asdict(calibration))
    facts = description.facts | {"calibration": overall | {"authors": authors}}
    write_description(output, replace(description, facts=facts))
    behind = training_behind(description)
    groups = [("all", trials), *trials.groupby("words")]
    return {
        "calibration": [
            {"words_a_side": str(words)} | _measured(own) | {"test_authors": authors} | behind
            for words, own in groups
        ],
        "calibration_points": [point | behind for point in _points(trials)],
    }
