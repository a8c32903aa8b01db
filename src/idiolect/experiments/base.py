"""What an experiment declares, what it may ask of a corpus, and the registry that finds it.

An experiment's module defines `EXPERIMENT`, a function named after each of its steps, a function
`draw_NAME(figure, rows)` for each of its figures, `CLAIMS` if it tests any, and `FINDINGS` if the
report should open with its results.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from idiolect.config.checks import names, some_settings
from idiolect.definitions import Registry
from idiolect.errors import IdiolectError
from idiolect.files import read_json
from idiolect.methods.base import METHODS, Needs
from idiolect.methods.planning import REDRAWN, Model, ModelPlanner
from idiolect.seeds import derive_seed

Labels = dict[str, str]
Files = Path | Sequence[Path] | Mapping[str, Path]

AUTHOR_SCORES = "analyses/{corpus}/authors/{model}.parquet"  # distinctiveness and consistency
CALIBRATED = "calibrated/{corpus}/{model}"
INTERVALS = "Intervals are 95%, bootstrapped over authors."


@dataclass(frozen=True)
class CorpusPlan:
    """One corpus of a study, before any job has run: its settings, its models and its files."""

    name: str
    results: Path  # the study's folder
    study_seed: int
    seed_name: str
    settings: Mapping[str, Any]  # by their key in the config
    experiments: list[str]
    planner: ModelPlanner
    models: list[str]  # the rows of Table 1
    trained: list[str]  # those, and what its experiments add: no other is ablated or compared
    attributes: list[str]  # those that the source gives of its authors
    price_parts: list[str]
    source_format: str
    simulated: bool
    corpora: Mapping[str, CorpusPlan] = field(repr=False, compare=False)  # all of the study's
    # Where a job finds one of its experiment's `sources`, once that has been retrieved.
    path_of: Callable[[str], Path] = field(repr=False, compare=False)

    def seed(self, purpose: str, *names: str) -> int:
        return derive_seed(self.study_seed, purpose, self.seed_name, *names)

    def file(self, pattern: str, **wildcards: str) -> Path:
        """Any file of the study, such as a step's."""
        return self.results / pattern.format(corpus=self.name, **wildcards)

    @property
    def texts(self) -> Path:
        return self.file("corpora/{corpus}/eligible.parquet")

    @property
    def splits(self) -> Path:
        return self.file("corpora/{corpus}/splits.parquet")

    @property
    def pairs(self) -> Path:
        return self.file("corpora/{corpus}/pairs.parquet")

    def attribute_values(self, attribute: str) -> Path:
        return self.file("corpora/{corpus}/attributes/{attribute}.parquet", attribute=attribute)

    def model_folder(self, model: str) -> Path:
        return self.file("models/{corpus}/{model}", model=model)

    def scores(self, model: str) -> Path:
        return self.file("scores/{corpus}/{model}.parquet", model=model)

    def embeddings(self, model: str) -> Path:
        return self.file("embeddings/{corpus}/{model}.parquet", model=model)

    def count(self, what: str, *splits: str) -> int:
        """The `authors`, `texts` or `pairs` of these splits, or 0 before they are sampled."""
        rows = rows_so_far(self.file("corpora/{corpus}/pairs.json"))
        return sum(row[what] for row in rows if row["split"] in splits)

    @property
    def analysed(self) -> str:
        """The model of the experiments that study only one."""
        return str(self.settings["analysed"]["model"])

    @property
    def retrained_model(self) -> str:
        """The one that the terciles and the sweep train again."""
        return self.or_analysed(self.settings["analysed"]["retrained"])

    def or_analysed(self, model: str | None) -> str:
        return model if model and model not in self.planner.removed else self.analysed

    def reads_order(self, model: str) -> bool:
        return self.planner.models[model].method.reads_order

    @cached_property
    def casework(self) -> str | None:
        """Plans the model that the study recommends for cases: one that ignores the layout."""
        base = self.settings["calibration"]["casework"]
        if not base or not self.among_trained([base], self.planner.listed, "calibration.casework"):
            return None
        model = self.planner.models[base]
        blind = replace(model, settings=model.settings | {"layout": "ignored"})
        return self.planner.add(f"{base}.casework", blind)

    @cached_property
    def embedders(self) -> list[str]:
        return [name for name, model in self.planner.models.items() if model.method.embeds]

    @property
    def users_models(self) -> list[str]:
        """Those of a user's own methods. They join each analysis that compares several models."""
        return [name for name in self.models if is_users(self.planner.models[name])]

    def among_trained(self, listed: list[str], valid: Collection[str], key: str) -> list[str]:
        """A name has to be `valid`. It is left out if this corpus does not train that model."""
        known = names(listed, [*valid, *self.planner.removed], key)
        return [name for name in known if name in self.trained and name in valid]

    def retrained(
        self, base: str, suffix: str, changes: Mapping[str, Any], partition: str | None = None
    ) -> str:
        """Plans `base` again, with the `retraining` settings that it has. Returns the new name."""
        model = self.planner.models[base]
        wanted = model.settings | {"windows": 1} | self.settings["retraining"]
        taken = [*model.method.settings.__annotations__, "layout"]
        given = {name: wanted[name] for name in taken if name in wanted}
        self.planner.build(model.recipe, given, base, "retraining")  # so an error names its key
        model = self.planner.build(model.recipe, given | dict(changes), base, "sweep")
        return self.planner.add(f"{base}.{suffix}", replace(model, partition=partition))

    def reference(self, base: str) -> str:
        """The retraining with no change, which the others are compared with."""
        return self.retrained(base, "reference", {})

    def with_seeds(self, run: str) -> list[str]:
        """A training's name and, if its recipe is quick, those of its repeats with other seeds.

        The quick recipes draw few random numbers or none, so a repeat also gets its own draw of the
        training pairs and of the authors that it stops on. Its test pairs stay the same.
        """
        model, wanted = self.planner.models[run], self.settings["several_seeds"]
        repeats = range(2, wanted["seeds"] + 1) if model.recipe in wanted["recipes"] else ()
        return [run] + [
            self.planner.add(
                f"{run}.seed-{number}",
                replace(
                    model,
                    seeded_as=f"{model.seeded_as}.seed-{number}",
                    partition=f"seed-{number}/{model.partition or REDRAWN}",
                ),
            )
            for number in repeats
        ]


def rows_so_far(path: Path) -> list[dict[str, Any]]:
    """The rows that an earlier job wrote. A dry run has none."""
    return list(read_json(path)) if path.exists() else []


def is_users(model: Model) -> bool:
    return model.recipe not in METHODS.built_in()


def analysable(planner: ModelPlanner) -> list[str]:
    """The models that embed texts and can be retrained with other settings."""
    listed = {name: planner.models[name] for name in planner.listed}
    return [
        name
        for name, model in listed.items()
        if "view" in model.settings or (is_users(model) and model.method.embeds)
    ]


class OfAnyModel(TypedDict):
    layout: Literal["kept", "ignored"]


def changes_to_models(given: object, planner: ModelPlanner, key: str) -> dict[str, Any]:
    """Settings for retrainings, each of which some method that can be retrained has."""
    methods = [METHODS[name] for name in METHODS.built_in()]
    schemas = [method.settings for method in methods if "view" in method.settings.__annotations__]
    schemas += [planner.models[name].method.settings for name in analysable(planner)]
    return some_settings([*schemas, OfAnyModel], given, key)


def once(corpus: CorpusPlan) -> list[Labels]:
    return [{}]


def each_model(corpus: CorpusPlan) -> list[Labels]:
    return [{"model": name} for name in corpus.models]


@dataclass(frozen=True)
class Table:
    """`each` gives the labels of each job that adds rows. They fill the blanks of `rows`, the file
    that the job writes, and become the table's first columns."""

    name: str
    caption: str | None = None  # a table with none is too long to read, and comes as CSV alone
    rows: str = "analyses/{corpus}/{table}.json"
    each: Callable[[CorpusPlan], Iterable[Labels]] = once
    hidden_labels: Sequence[str] = ()
    text_columns: Sequence[str] = ()  # printed as they are, even if they look like numbers
    precise_columns: Sequence[str] = ()  # printed with three significant digits
    published: str = "Published figures are those of Zhu & Jurgens (2021), from full-size models."
    about_data: bool = False  # the report shows it with the corpus
    counts: Sequence[str] = ()  # the report leaves out a row in which these are all 0

    @property
    def rows_file(self) -> str:
        return self.rows.replace("{table}", self.name)

    def presentation(self) -> dict[str, Any]:
        shown = ("caption", "text_columns", "precise_columns", "published", "about_data", "counts")
        return {name: getattr(self, name) for name in shown}


@dataclass(frozen=True)
class ScoreRow:
    run: str  # the model's name on disk
    labels: dict[str, Any]
    column: str = "score"
    in_folds: bool = False  # it is cross-validated over all the authors
    seed: int = 1  # a later seed is averaged into the table's row of the first


@dataclass(frozen=True, kw_only=True)
class ScoreTable(Table):
    """A row for each training, with its accuracy, F1 and AUC on the test pairs."""

    trainings: Callable[[CorpusPlan], Iterable[ScoreRow]]
    fact: str | None = None  # one of the facts in model.json, as a further column
    by_cell: bool = False  # accuracy by author and domain, in place of the three
    in_folds: bool = False  # `cross_validation` applies to it
    several_seeds: bool = False  # that setting applies to its rows that are not cross-validated

    def rows_for(self, corpus: CorpusPlan) -> Iterator[ScoreRow]:
        recipes = corpus.settings["cross_validation"]["recipes"] if self.in_folds else []
        for row in self.trainings(corpus):
            if corpus.planner.models[row.run].recipe in recipes:
                yield replace(row, in_folds=True)
            else:
                runs = corpus.with_seeds(row.run) if self.several_seeds else [row.run]
                yield from (replace(row, run=run, seed=n) for n, run in enumerate(runs, 1))


class Plot(NamedTuple):
    """A figure of the study. It is drawn for each corpus that has rows in its table."""

    name: str
    table: str  # the one that holds its points
    caption: str


@dataclass(frozen=True)
class Job:
    """One call of a step's function, which takes `inputs` and `arguments` by their names."""

    inputs: Mapping[str, Files]
    arguments: Mapping[str, Any] = field(default_factory=dict)
    code: Sequence[str] = ()  # the definitions that it looks up by name
    needs: Needs | None = None  # if it runs a model; its function then takes `hardware`
    texts: Callable[[], int] | None = None  # with `needs`, these size its request to a cluster
    repeats: int = 1
    threads: int = 1

    def loading(self, model: Model) -> Job:
        return replace(
            self, code=[*self.code, *model.code("load")], needs=self.needs or model.needs
        )


@dataclass(frozen=True)
class Request:
    """What a job asks of a cluster: a first amount, and more for each gigabyte that it reads."""

    first: int
    per_input_gb: int = 0


@dataclass(frozen=True)
class Step:
    """A rule of the workflow. Its function returns its table's rows, or a dict of several tables'.

    `job` takes the corpus and the other blanks of the step's files, such as `model`.
    """

    name: str
    job: Callable[..., Job]
    tables: Sequence[Table] = ()
    # What else it writes, by the function's parameter. A name that ends in / is a folder.
    files: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)
    function: str | None = None  # its import path, if it is not in the experiment's module
    choices: Mapping[str, Collection[str]] = field(default_factory=dict)  # for a blank
    memory_mb: Request = Request(4000)
    minutes: Request = Request(30)


class Section(NamedTuple):
    """Settings that a corpus may override. The built-in ones' values are in config.yaml."""

    schema: type
    defaults: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Experiment:
    tables: Sequence[Table] = ()
    steps: Sequence[Step] = ()
    figures: Sequence[Plot] = ()
    sections: Mapping[str, Section] = field(default_factory=dict)
    # Settings of the whole study: for each key, a function that checks and completes its value.
    study_settings: Mapping[str, Callable[[Any, ModelPlanner], Any]] = field(default_factory=dict)
    check: Callable[[CorpusPlan], object] | None = None  # raises IdiolectError before any job
    # What it leaves out on a corpus, each with the reason. A run says so before its first job.
    skipped: Callable[[CorpusPlan], Mapping[str, str]] | None = None
    # The addresses or paths of data that it reads besides the corpus, by the setting of each.
    sources: Callable[[CorpusPlan], Mapping[str, str]] | None = None
    adds_models: Callable[[Mapping[str, Any]], Iterable[str]] | None = None  # from the settings
    uses_analysed_model: bool = False
    fine_tunes: bool = False  # the pretrained encoder behind that model, which is then downloaded
    builds_on: Sequence[str] = ()  # experiments that come with this one
    shared: bool = False  # it only serves the experiments that build on it
    always: bool = False  # every corpus gets it

    def __post_init__(self) -> None:
        listed = {table.name for table in self.tables}
        used = [table.name for step in self.steps for table in step.tables]
        if unlisted := {*used, *(figure.table for figure in self.figures)} - listed:
            raise IdiolectError(f"An experiment uses the table '{min(unlisted)}' and lacks it.")


EXPERIMENTS = Registry[Experiment]("idiolect.experiments", "EXPERIMENT")
