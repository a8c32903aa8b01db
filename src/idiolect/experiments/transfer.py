"""Whether the casework model's ratios hold on the study's corpora, with a reference and without."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, TypedDict

import pandas as pd

from idiolect.config.schema import Positive, Several
from idiolect.errors import Unsupported
from idiolect.evaluation.calibration import read_calibration
from idiolect.evaluation.rows import Row, not_run, training_behind
from idiolect.experiments.base import (
    CALIBRATED,
    CorpusPlan,
    Experiment,
    Job,
    Labels,
    Plot,
    Request,
    Section,
    Step,
    Table,
)
from idiolect.experiments.cases import Writers, measured, read_writers, suspects, weighed
from idiolect.forensic.evidence import Evidence
from idiolect.forensic.own_calibration import OwnCalibration
from idiolect.forensic.population import Population
from idiolect.forensic.reference import Reference
from idiolect.forensic.scorers import TooSmall
from idiolect.methods.base import Hardware
from idiolect.methods.folder import read_description
from idiolect.methods.models import load_model
from idiolect.report.figures import COLOURS, numbers, say

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Settings(TypedDict):
    reference_authors: Several
    case_authors: Several
    known_texts: Positive
    min_words: Positive
    max_words: Positive


def _models(corpus: CorpusPlan) -> list[Labels]:
    return [{"model": model}] if (model := corpus.casework) else []


def _job(corpus: CorpusPlan, model: str) -> Job:
    others = corpus.corpora
    simulated = [name for name, other in others.items() if other.simulated]
    return Job(
        {
            "folder": corpus.file(CALIBRATED, model=model),
            "corpora": {name: other.texts for name, other in others.items()},
            "splits": {name: other.splits for name, other in others.items()},
        },
        {
            "simulated": simulated,
            "settings": corpus.settings["transfer"],
            "seed": corpus.seed("transfer"),
        },
    ).loading(corpus.planner.models[model])


TABLE = Table(
    "transfer",
    "Likelihood ratios on the test authors of each corpus, by the model's own calibration and "
    "on a reference of that corpus's other authors. Cllr is 1 for ratios that tell nothing. The "
    "misleading trials are those of different authors with a ratio above 10. A case with no "
    "ratio counts as a ratio of 1. The model was calibrated on its own corpus's test authors.",
    rows="analyses/{corpus}/transfer/{model}.json",
    each=_models,
    text_columns=["tested_on"],
)
EXPERIMENT = Experiment(
    [TABLE],
    [Step("transfer_model", _job, [TABLE], memory_mb=Request(8000), minutes=Request(60))],
    [Plot("transfer", "transfer", "Cllr on each corpus, without a reference and with one.")],
    sections={"transfer": Section(Settings)},
    builds_on=["calibration"],
)
RIVALS = 10


def _rows(own: OwnCalibration, writers: Writers, known_texts: int) -> Iterator[Row]:
    found = suspects(writers.tested, known_texts)
    yield {"reference_authors": 0} | measured(weighed(Evidence(own), found, RIVALS))
    population = Population.of_corpus(writers.others)
    cases = weighed(Evidence(Reference(own.model, population)), found, RIVALS)
    yield {"reference_authors": len(population.members)} | measured(cases)


def transfer_model(
    folder: Path,
    corpora: Mapping[str, Path],
    splits: Mapping[str, Path],
    simulated: list[str],
    settings: Settings,
    seed: int,
    hardware: Hardware,
) -> list[Row]:
    description, calibration, rows = read_description(folder), read_calibration(folder), []
    if not calibration:
        return [training_behind(description, not_run(description.facts["uncalibrated"]))]
    own = OwnCalibration(load_model(folder, hardware), calibration)
    for name, corpus in corpora.items():
        remark = "simulated cases" if name in simulated else None
        try:
            writers = read_writers(corpus, splits[name], settings, Random(f"{seed}{name}"))
            for row in _rows(own, writers, settings["known_texts"]):
                rows.append({"tested_on": name} | row | training_behind(description, remark))
        except (Unsupported, TooSmall) as reason:
            rows.append({"tested_on": name} | training_behind(description, remark, not_run(reason)))
    return rows


def draw_transfer(figure: Figure, rows: pd.DataFrame) -> None:
    figure.set_size_inches(5.5, 3.6)
    axes, measured = figure.subplots(), numbers(rows, "cllr", "cllr_min", "reference_authors")
    if measured.empty:
        say(axes, rows["note"].iloc[0].rpartition("; ")[2])
        return
    corpora = list(measured["tested_on"].unique())
    for referenced, bars in measured.groupby(measured["reference_authors"] > 0):
        places = bars["tested_on"].map(corpora.index) + (0.2 if referenced else -0.2)
        label, hatch = ("with a reference", "") if referenced else ("without", "////")
        axes.bar(
            places,
            bars["cllr"],
            0.38,
            color=COLOURS[not referenced],
            hatch=hatch,
            edgecolor="white",
            label=label,
        )
    axes.axhline(1, color="0.4", linestyle=":", label="telling nothing")
    simulated = set(measured["tested_on"][measured["note"].str.contains("simulated cases")])
    labels = [f"{name}\n(SIMULATED DATA)" if name in simulated else name for name in corpora]
    axes.set_xticks(range(len(corpora)), labels)
    axes.set(xlabel="Tested on", ylabel="Cllr (lower is better)", xlim=(-0.8, len(corpora) - 0.2))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
