"""How much of each model's AUC comes from typography, line wrapping and spacing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import pandas as pd

from idiolect.config.schema import Texts
from idiolect.errors import Unsupported
from idiolect.evaluation.metrics import measure
from idiolect.evaluation.rows import Row, training_behind
from idiolect.evaluation.sides import with_texts
from idiolect.experiments.base import (
    INTERVALS,
    CorpusPlan,
    Experiment,
    Job,
    Labels,
    Plot,
    Section,
    Step,
    Table,
)
from idiolect.frames import read_frame
from idiolect.methods.base import Hardware
from idiolect.methods.folder import read_description
from idiolect.methods.models import load_model, scores_of
from idiolect.report.claims import Rows, auc_of, first_row
from idiolect.report.figures import COLOURS, MARKERS, numbers, say
from idiolect.report.findings import (
    AUC,
    LEAKS,
    Bar,
    Chart,
    Finding,
    Summary,
    change_in_auc,
)
from idiolect.text.normalisation import plain_typography, without_layout, without_spacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Settings(TypedDict):
    models: Texts | None


def _models(corpus: CorpusPlan) -> list[Labels]:
    listed = corpus.settings["layout"]["models"]
    wanted = corpus.models if listed is None else [*listed, *corpus.users_models]
    return [
        {"model": name}
        for name in corpus.among_trained(wanted, corpus.planner.listed, "layout.models")
    ]


def _job(corpus: CorpusPlan, model: str) -> Job:
    samples = corpus.settings["verification"]["bootstrap_samples"]
    return Job(
        {"folder": corpus.model_folder(model), "corpus": corpus.texts, "pairs": corpus.pairs},
        {"samples": samples, "seed": corpus.seed("bootstrap")},  # the resamples of Table 1
        texts=partial(corpus.count, "texts", "test"),
        repeats=4,
    ).loading(corpus.planner.models[model])


TABLE = Table(
    "layout",
    "AUC on the test pairs as typography, then line wrapping, then all spacing is removed from "
    f"them. The models are not trained again. {INTERVALS}",
    rows="analyses/{corpus}/layout/{model}.json",
    each=_models,
)
EXPERIMENT = Experiment(
    [TABLE],
    [Step("remove_layout", _job, [TABLE])],
    [
        Plot(
            "layout", "layout", "Each model's AUC as more and more of the texts' layout is removed."
        )
    ],
    sections={"layout": Section(Settings)},
    check=_models,
)
# Each removes what the one before it does, and more.
REMOVALS: dict[str, Callable[[str], str]] = {
    "nothing": str,
    "typography": plain_typography,
    "wrapping": without_layout,
    "spacing": without_spacing,
}


def remove_layout(
    folder: Path, corpus: Path, pairs: Path, samples: int, seed: int, hardware: Hardware
) -> list[Row]:
    description = read_description(folder)
    try:
        model = load_model(folder, hardware)
    except Unsupported:
        return [training_behind(description)]
    test = read_frame(pairs, filters=[("split", "==", "test")])
    (written, _), rows = with_texts(test, corpus), []
    for removed, remove in REMOVALS.items():
        texts = [remove(text) for text in written.texts]
        scored = test.assign(score=scores_of(model, replace(written, texts=texts)))
        measured = measure(scored, description.threshold, samples, seed)
        changed = sum(new != old for new, old in zip(texts, written.texts, strict=True))
        rows.append(
            {"removed": removed}
            | {name: value for name, value in measured.items() if name.startswith("auc")}
            | {"texts_changed": changed / len(texts), **training_behind(description)}
        )
    return rows


def draw_layout(figure: Figure, rows: pd.DataFrame) -> None:
    figure.set_size_inches(6, 4)
    axes, points = figure.subplots(), numbers(rows, "auc")
    if points.empty:
        say(axes, rows["note"].iloc[0].rpartition("; ")[2])
        return
    models = points.groupby("model", sort=False)
    for (model, line), colour, marker in zip(models, cycle(COLOURS), cycle(MARKERS)):
        axes.plot(line["removed"], line["auc"], color=colour, marker=marker, label=model)
    axes.set(xlabel="What is removed (each step also removes those before it)", ylabel="AUC")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _findings(rows: Rows) -> Iterator[Finding]:
    written = max((row for row in rows if row["removed"] == "nothing"), key=lambda row: row["auc"])
    plain = first_row(rows, model=written["model"], removed="wrapping")
    before, after = auc_of(written), auc_of(plain)
    yield Finding(
        "Line wrapping and typography can come from an author's software. They were removed from "
        f"the test texts of “{written['model']}”. {change_in_auc(before, after)}",
        Chart(AUC, [Bar("as written", before), Bar("layout removed", after)], 0.5),
        [written],
    )


FINDINGS = [Summary(LEAKS, "layout", _findings)]
