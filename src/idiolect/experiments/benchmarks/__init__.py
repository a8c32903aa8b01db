"""The field's public benchmarks, for a corpus's models and for the methods that need no training.

The controller and the jobs of every environment import this module, so it imports no library.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, TypedDict

from idiolect.config.checks import existing, known_keys, names
from idiolect.config.schema import Positive, Text, Texts
from idiolect.errors import IdiolectError
from idiolect.experiments.base import (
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
from idiolect.experiments.benchmarks.declaration import BENCHMARKS

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

PACKAGE = "idiolect.experiments.benchmarks"
TEXTS = "benchmarks/{corpus}/{benchmark}/layout-{layout}.parquet"


class Settings(TypedDict):
    names: Texts
    copies: Text | None
    sources: dict[str, Text]
    methods: Texts
    max_words: dict[str, Positive | None]


def _settings(corpus: CorpusPlan) -> Settings:
    settings: Settings = corpus.settings["benchmarks"]
    return settings


def _names(corpus: CorpusPlan) -> list[str]:
    return list(dict.fromkeys(_settings(corpus)["names"]))


def _location(corpus: CorpusPlan, benchmark: str) -> str:
    settings = _settings(corpus)
    if benchmark in settings["sources"]:
        return settings["sources"][benchmark]
    if settings["copies"]:
        if not (copies := existing(settings["copies"], "benchmarks.copies")).is_dir():
            raise IdiolectError("'benchmarks.copies' should be a folder. `sources` names a file.")
        files = sorted(copies.glob("*"))
        if named := [file for file in files if file.name.partition(".")[0] == benchmark]:
            return str(named[0])
    return BENCHMARKS[benchmark].source


def _locations(corpus: CorpusPlan) -> dict[str, str]:
    return {f"benchmarks.sources.{name}": _location(corpus, name) for name in _names(corpus)}


def _methods(corpus: CorpusPlan) -> list[str]:
    planner = corpus.planner
    untrained = [name for name in planner.listed if not planner.models[name].method.needs_training]
    wanted = names(
        _settings(corpus)["methods"], [*untrained, *planner.removed], "benchmarks.methods"
    )
    return list(dict.fromkeys([*(name for name in wanted if name in untrained), *corpus.models]))


def _check(corpus: CorpusPlan) -> None:
    if "benchmarks" in corpus.experiments:
        settings, planner = _settings(corpus), corpus.planner
        for name in settings["names"]:
            BENCHMARKS.module(name, "benchmarks.names")
        valid = {*BENCHMARKS.built_in(), *settings["names"]}
        known_keys(settings["sources"], valid, "benchmarks.sources")
        known_keys(
            settings["max_words"], {*planner.listed, *planner.removed}, "benchmarks.max_words"
        )
        _methods(corpus)


def _read(corpus: CorpusPlan) -> list[Labels]:
    return [{"benchmark": name, "layout": "ignored"} for name in _names(corpus)]


def _scored(corpus: CorpusPlan) -> list[Labels]:
    """The methods that take each benchmark. A model that only scores pairs takes only
    verification, as attribution would give it millions of pairs."""
    labels = []
    for name in _names(corpus):
        benchmark = BENCHMARKS[name]
        for model in _methods(corpus):
            method = corpus.planner.models[model].method
            if method.needs_training:
                applies = method.embeds or benchmark.metric == "auc_times_c_at_1"
            else:
                is_auto = corpus.planner.models[model].recipe == "auto"
                applies = not benchmark.needs_embeddings and (
                    is_auto or not benchmark.needs_vectors
                )
            labels += [{"benchmark": name, "model": model}] * applies
    return labels


def _reading_job(corpus: CorpusPlan, benchmark: str, layout: str) -> Job:
    module, location = BENCHMARKS.module(benchmark), _location(corpus, benchmark)
    return Job(
        {"source": corpus.path_of(location)},
        {"module": module, "location": location, "ignores_layout": layout == "ignored"},
        code=[f"{module}.BENCHMARK", f"{module}.read"],
    )


def _scoring_job(corpus: CorpusPlan, benchmark: str, model: str) -> Job:
    planned = corpus.planner.models[model]
    metric = f"{PACKAGE}.metrics.{BENCHMARKS[benchmark].metric}"
    arguments = {"metric": metric, "max_words": _settings(corpus)["max_words"].get(model)}
    if not planned.method.needs_training:
        return Job(
            {"texts": corpus.file(TEXTS, benchmark=benchmark, layout="ignored")},
            arguments | {"recipe": planned.recipe, "settings": planned.settings},
            code=[metric, *planned.code("comparer")],
            needs=planned.needs,
        )
    texts = corpus.file(TEXTS, benchmark=benchmark, layout=planned.settings.get("layout", "kept"))
    inputs = {"texts": texts, "folder": corpus.model_folder(model)}
    return Job(inputs, arguments, code=[metric]).loading(planned)


SOURCES = Table(
    "benchmark_sources",
    "The public benchmarks, and what was read of each.",
    rows="benchmarks/{corpus}/{benchmark}/layout-{layout}.json",
    each=_read,
    hidden_labels=["layout"],
    about_data=True,
)
SCORES = Table(
    "benchmarks",
    "Public benchmarks, with 95% intervals. A trained model was trained on the corpus named; the "
    "methods that need no training do not use that corpus. Where a number of words is given, the "
    "model read so many from the middle of each text. A method's first row has the seconds for "
    "the whole benchmark.",
    rows="benchmarks/{corpus}/{benchmark}/scores/{model}.json",
    each=_scored,
    published="The published figures are those of other systems, and often on other problems. One "
    "that is marked second-hand has not been checked against its source.",
)
EXPERIMENT = Experiment(
    [SOURCES, SCORES],
    [
        Step(
            "read_benchmark",
            _reading_job,
            [SOURCES],
            files={"texts": TEXTS},
            function=f"{PACKAGE}.reading.read_benchmark",
            choices={"layout": ["kept", "ignored"]},
        ),
        Step(
            "score_benchmark",
            _scoring_job,
            [SCORES],
            function=f"{PACKAGE}.scoring.score_benchmark",
            memory_mb=Request(12000),
            minutes=Request(120),
        ),
    ],
    [Plot("benchmarks", "benchmarks", "Each method on the public benchmarks.")],
    sections={"benchmarks": Section(Settings)},
    check=_check,
    sources=_locations,
)


def draw_benchmarks(figure: Figure, rows: pd.DataFrame) -> None:
    from idiolect.experiments.benchmarks.figure import draw_panels

    draw_panels(figure, rows)
