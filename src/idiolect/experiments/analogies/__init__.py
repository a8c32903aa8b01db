"""Whether style shifts compose: Tables 7 and 8, and Figure 1."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import pandas as pd

from idiolect.config.checks import mapping, one_of, section
from idiolect.config.schema import Several, Text
from idiolect.errors import IdiolectError
from idiolect.experiments.base import (
    CorpusPlan,
    Experiment,
    Job,
    Plot,
    Section,
    Step,
    Table,
)
from idiolect.methods.planning import ModelPlanner
from idiolect.report.claims import (
    ZHU_JURGENS,
    Claim,
    Estimate,
    Headline,
    Rows,
    Test,
    Tests,
    first_row,
    reading_order,
    was_run,
)
from idiolect.report.figures import COLOURS, numbers, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Settings(TypedDict):
    texts: Several
    graded_texts: Several
    graded_markers: Several
    min_texts: Several
    plotted: Text
    plotted_graded: Text


class ShiftSettings(TypedDict):
    pattern: Text | None
    replacement: str | None
    case: Literal["lower", "upper"] | None
    graded: bool


UNSET = {"pattern": None, "replacement": None, "case": None, "graded": False}


def _plan_shift(entry: object, key: str) -> ShiftSettings:
    shift = section(ShiftSettings, UNSET | mapping(entry, key), key)
    pattern, replacement = shift["pattern"], shift["replacement"]
    if shift["case"] and pattern is None and replacement is None and not shift["graded"]:
        return shift
    if shift["case"] or pattern is None or replacement is None:
        raise IdiolectError(f"'{key}' needs either `pattern` and `replacement`, or `case` alone.")
    try:
        re.sub(pattern, replacement, "")
    except (re.error, IndexError) as error:
        raise IdiolectError(f"'{key}' has a bad pattern or replacement: {error}.") from None
    return shift


def plan_shifts(given: dict[str, Any], planner: ModelPlanner) -> dict[str, ShiftSettings]:
    if mapping(given, "shifts").get("random") is not None:
        raise IdiolectError("'shifts.random' is the name of the baseline: choose another.")
    return {
        str(name): _plan_shift(entry, f"shifts.{name}")
        for name, entry in given.items()
        if entry is not None
    }


def _check(corpus: CorpusPlan) -> None:
    if "analogies" in corpus.experiments:
        settings, shifts = corpus.settings["analogies"], corpus.settings["shifts"]
        graded = [name for name, shift in shifts.items() if shift["graded"]]
        one_of(settings["plotted"], shifts, "analogies.plotted")
        one_of(settings["plotted_graded"], graded, "analogies.plotted_graded")


def _job(corpus: CorpusPlan) -> Job:
    return Job(
        {
            "folder": corpus.model_folder(corpus.analysed),
            "corpus": corpus.texts,
            "splits": corpus.splits,
        },
        {
            "settings": corpus.settings["analogies"],
            "shifts": corpus.settings["shifts"],
            "seed": corpus.seed("analogies"),
        },
        texts=partial(corpus.count, "texts", "test"),
    ).loading(corpus.planner.models[corpus.analysed])


def _labels(corpus: CorpusPlan) -> list[dict[str, str]]:
    return [{"model": corpus.analysed, "reads_order": str(corpus.reads_order(corpus.analysed))}]


_table = partial(Table, each=_labels, text_columns=["shift"])
TABLES = [
    _table(
        "style_shifts",
        "The mean cosine between the offsets that a shift gives two texts (Table 7).",
    ),
    _table(
        "graded_shifts",
        "Shifting half of a text's markers, then all: the mean cosine between the two "
        "offsets, and the length that the second adds (Table 8). Intervals are 95%, over "
        "texts.",
    ),
    _table(
        "shift_points",
    ),
]
EXPERIMENT = Experiment(
    TABLES,
    [
        Step(
            "shift_styles",
            _job,
            TABLES,
            function="idiolect.experiments.analogies.offsets.shift_styles",
        )
    ],
    [
        Plot(
            "compositionality",
            "shift_points",
            "Texts and their shifted versions, on two principal components (Figure 1).",
        )
    ],
    sections={"analogies": Section(Settings)},
    study_settings={"shifts": plan_shifts},
    check=_check,
    uses_analysed_model=True,
)

DEGREES = {0: ("original", "o"), 0.5: ("half shifted", "s"), 1: ("wholly shifted", "X")}


def _compositionality_panel(axes: Axes, rows: pd.DataFrame) -> None:
    axes.set_title(rows["shift"].iloc[0])
    points = numbers(rows, "degree", "x", "y")
    if points.empty:
        say(axes, rows["note"].iloc[0].rpartition("; ")[2])
        return
    for _, path in points.groupby("text"):
        axes.plot(path["x"], path["y"], color="0.7", linewidth=0.6, zorder=1)
    for colour, (degree, (label, marker)) in zip((0, 2, 1), DEGREES.items(), strict=True):
        if len(at_degree := points[points["degree"] == degree]):
            axes.scatter(
                at_degree["x"],
                at_degree["y"],
                22,
                COLOURS[colour],
                marker=marker,
                label=label,
                lw=0,
            )
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, columnspacing=0.4, handletextpad=0
    )


def draw_compositionality(figure: Figure, rows: pd.DataFrame) -> None:
    figure.set_size_inches(7, 3.7)
    for axes, graded in zip(figure.subplots(1, 2), ("False", "True"), strict=True):
        _compositionality_panel(axes, rows[rows["graded"] == graded])


def _beyond_random(columns: tuple[str, ...], rows: Rows) -> Tests:
    rows = reading_order(rows, "so its shifts add up by construction")
    random = first_row(rows, shift="random")
    shifts, headline = [row for row in rows if row is not random and was_run(row)], []
    for column in columns:
        chance = Estimate.of(random, column)
        found = [(Estimate.of(row, column), row) for row in shifts if row[f"{column}_low"]]
        for estimate, row in found:
            label = f"{row['shift']}: {column.replace('_', ' ')} minus that of random edits"
            yield Test(label, estimate - chance), row
        headline += [min(estimate.value for estimate, _ in found), chance.value] if found else []
    yield Headline(headline)


NEEDS = "add `analogies` to `experiments`, with a network such as `sroberta` as `analysed.model`"
CLAIMS = [
    Claim(
        "Style shifts compose",
        ZHU_JURGENS,
        "A style shift is one edit made to many texts, such as “and” to “&”. Each shift moves the "
        "texts' vectors in more nearly one direction than random edits do: the cosine between two "
        "texts' movements is higher.",
        ("style_shifts",),
        ("compositionality",),
        partial(_beyond_random, ("cosine",)),
        needs=NEEDS,
        headline="mean cosine of the weakest shift / of random edits",
        published="0.389 / 0.032",
    ),
    Claim(
        "More of a shift goes further in the same direction",
        ZHU_JURGENS,
        "A shift is made in half of the places where a text allows it, and then in all. The second "
        "step keeps the direction of the first better (the cosine), and moves the text's vector "
        "further (the added length), than with random edits.",
        ("graded_shifts",),
        (),
        partial(_beyond_random, ("cosine", "added_length")),
        needs=NEEDS,
        headline="cosine of the weakest shift / of random edits / the same two for added length",
        published="0.860 / 0.686 / 0.085 / 0.059",
    ),
]
