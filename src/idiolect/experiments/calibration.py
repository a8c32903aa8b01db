"""How good a model's likelihood ratios are. It also makes the model that the commands take."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, TypedDict

import pandas as pd

from idiolect.config.schema import Several, Texts
from idiolect.experiments.base import (
    CorpusPlan,
    Experiment,
    Job,
    Labels,
    Plot,
    Section,
    Step,
    Table,
)
from idiolect.report.figures import COLOURS, DASHES, numbers, panel_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Settings(TypedDict):
    models: Texts
    max_authors: Several


TEXTS_AN_AUTHOR = 200  # an author's trials have sides of up to 1,600 words, read in windows


def calibrated(corpus: CorpusPlan) -> list[Labels]:
    wanted = [*corpus.settings["calibration"]["models"], *corpus.users_models]
    models = corpus.among_trained(wanted, corpus.planner.listed, "calibration.models")
    return [{"model": name} for name in models]


def _job(corpus: CorpusPlan, model: str) -> Job:
    max_authors: int = corpus.settings["calibration"]["max_authors"]

    def texts() -> int:
        authors = min(corpus.count("authors", "test"), max_authors)
        return max(corpus.count("texts", "test"), TEXTS_AN_AUTHOR * authors)

    return Job(
        {"folder": corpus.model_folder(model), "corpus": corpus.texts, "splits": corpus.splits},
        {"max_authors": max_authors, "seed": corpus.seed("calibration")},
        texts=texts,
    ).loading(corpus.planner.models[model])


_table = partial(Table, rows="analyses/{corpus}/{table}/{model}.json", each=calibrated)
TABLES = [
    _table(
        "calibration",
        "Likelihood ratios on test authors, by the words on the shorter side. Each half of "
        "the authors is calibrated on the other. Cllr is 1 for a model that tells nothing.",
    ),
    _table(
        "calibration_points",
    ),
]
EXPERIMENT = Experiment(
    TABLES,
    [
        Step(
            "calibrate_model",
            _job,
            TABLES,
            {"output": "calibrated/{corpus}/{model}/"},
            "idiolect.evaluation.trials.calibrate",
        )
    ],
    [
        Plot(
            "tippett",
            "calibration_points",
            "The share of each kind of trial whose likelihood ratio lies beyond a value.",
        ),
        Plot(
            "reliability",
            "calibration_points",
            "The stated probability of one author against how often it was so. A point's area "
            "grows with its trials.",
        ),
    ],
    sections={"calibration": Section(Settings)},
    check=calibrated,
)


CURVES = {"same": "same author, at or below", "different": "different authors, at or above"}


def _tippett_panel(axes: Axes, points: pd.DataFrame) -> None:
    for (curve, label), colour, dashes in zip(CURVES.items(), COLOURS, DASHES, strict=False):
        on_curve = points[points["curve"] == curve]
        axes.plot(on_curve["x"], on_curve["y"], dashes, color=colour, label=label)
    axes.axvline(0, color="0.6", linewidth=0.6)
    axes.set(xlabel="log10 likelihood ratio", ylabel="Share of trials")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18))


def draw_tippett(figure: Figure, rows: pd.DataFrame) -> None:
    panel_each(figure, rows, "model", numbers(rows, "x", "y"), _tippett_panel)


def _reliability_panel(axes: Axes, points: pd.DataFrame) -> None:
    axes.plot([0, 1], [0, 1], color="0.6", linewidth=0.6)
    axes.plot(points["x"], points["y"], color=COLOURS[0], linewidth=1)
    sizes = 10 + 90 * points["trials"] / points["trials"].max()
    axes.scatter(points["x"], points["y"], sizes, COLOURS[0], linewidths=0)
    axes.set(xlabel="Stated probability", ylabel="Share with one author", aspect="equal")


def draw_reliability(figure: Figure, rows: pd.DataFrame) -> None:
    panel_each(figure, rows, "model", numbers(rows, "x", "y", "trials"), _reliability_panel)
