"""A study, checked and with every default filled in."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from idiolect.config import schema
from idiolect.config.checks import entries, existing, known_keys, mapping, names, one_of, section
from idiolect.config.layers import read_yaml
from idiolect.corpus.formats.registry import FORMATS
from idiolect.corpus.word_list import read_function_words
from idiolect.definitions import require_definition
from idiolect.errors import IdiolectError
from idiolect.experiments.base import (
    EXPERIMENTS,
    CorpusPlan,
    Experiment,
    ScoreRow,
    ScoreTable,
    Section,
    analysable,
    changes_to_models,
)
from idiolect.methods.base import METHODS
from idiolect.methods.planning import EncoderSource, Model, ModelPlanner
from idiolect.workflow.sources import Source, path_of, plan_source, plan_sources

CORPUS_SECTIONS = {
    "columns": Section(schema.Columns),
    "cleaning": Section(schema.Cleaning),
    "filters": Section(schema.Filters),
    "splits": Section(schema.Splits),
    "pairs": Section(schema.Pairs),
}
MODEL_SECTIONS = {
    "analysed": Section(schema.Analysed),
    "cross_validation": Section(schema.CrossValidation),
    "several_seeds": Section(schema.SeveralSeeds),
}
STUDY_SECTIONS: dict[str, type] = {
    "hardware": schema.Hardware,
    "retrieval": schema.Retrieval,
    "verification": schema.Verification,
}
TOP_LEVEL = [
    *("study", "seed", "corpora", "corpus_defaults", "recipes", "models", "experiments"),
    *("retraining", "function_words", "show_names", "preflight"),
]


@dataclass(frozen=True)
class Corpus:
    origin: schema.Origin
    texts: dict[str, list[Source]]
    prices: dict[str, list[Source]]
    absent: dict[str, str]  # local parts that have no file, and why
    other_sources: list[Source]  # those that its experiments read
    plan: CorpusPlan  # what its experiments see
    score_rows: dict[str, list[ScoreRow]]  # by table
    columns: schema.Columns
    cleaning: schema.Cleaning
    filters: schema.Filters
    splits: schema.Splits
    pairs: schema.Pairs

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.plan.settings

    @property
    def reader_options(self) -> dict[str, Any]:
        given: dict[str, Any] = {**self.origin, "columns": self.columns}
        return {name: given[name] for name in FORMATS[self.origin["format"]].options}

    @property
    def price_options(self) -> dict[str, Any]:
        """`include` chooses among files of texts, so it applies only to the prices in those."""
        include = [] if self.origin["prices"] else self.origin["include"]
        return {"source_format": self.origin["format"], "include": include} | self.reader_options


@dataclass(frozen=True)
class Study:
    name: str
    seed: int
    corpora: dict[str, Corpus]
    models: dict[str, Model]
    experiments: dict[str, Experiment]  # all that it could run, in the report's order
    pretrained: list[EncoderSource]  # behind its models
    hardware: schema.Hardware
    retrieval: schema.Retrieval
    verification: schema.Verification

    def seed_name(self, corpus: str) -> str:
        return self.corpora[corpus].plan.seed_name

    def score_rows(self, table: str) -> list[tuple[str, ScoreRow]]:
        return [
            (name, row)
            for name, corpus in self.corpora.items()
            for row in corpus.score_rows.get(table, [])
        ]

    def corpora_with(self, experiment: str) -> list[str]:
        return [
            name for name, corpus in self.corpora.items() if experiment in corpus.plan.experiments
        ]

    def encoders(self) -> dict[str, EncoderSource]:
        """Those that are downloaded, by their key."""
        return {encoder.key: encoder for encoder in self.pretrained if not encoder.local}

    def downloads(self) -> dict[str, tuple[Source, bool]]:
        """Each remote source by its key, and whether it is kept once it has been read."""
        found: dict[str, tuple[Source, bool]] = {}
        for corpus in self.corpora.values():
            for sources in [*corpus.texts.values(), *corpus.prices.values()]:
                for source in sources:
                    found[source.key] = source, corpus.origin["keep_downloads"]
                    if source.groups:
                        found[source.groups.key] = source.groups, True
            found |= {source.key: (source, True) for source in corpus.other_sources}
        return {key: entry for key, entry in found.items() if entry[0].kind in ("url", "npm")}

    def skipped(self, corpus: str) -> dict[str, str]:
        """What its experiments leave out, and why."""
        plan = self.corpora[corpus].plan
        declared = (self.experiments[name].skipped for name in plan.experiments)
        return {what: why for of in filter(None, declared) for what, why in of(plan).items()}

    def summary(self) -> str:
        models = dict.fromkeys(row.run for _, row in self.score_rows("verification"))
        named = [
            name
            for name, found in self.experiments.items()
            if not found.always and not found.shared
        ]
        experiments = [name for name in named if self.corpora_with(name)]
        parts = {"corpora": [*self.corpora], "models": [*models], "experiments": experiments}
        listed = "; ".join(f"{name}: {', '.join(part) or 'none'}" for name, part in parts.items())
        return f"Study: {self.name} ({listed})"


def _check_sections(sections: Mapping[str, Any], key: str) -> None:
    if not math.isclose(total := sum(sections["splits"].values()), 1, abs_tol=1e-6):
        raise IdiolectError(f"'{key}.splits' should add up to 1, not {total:g}.")
    filters = sections["filters"]
    for limit in ("texts_per_domain", "domains"):
        most = filters[f"max_{limit}"]
        if most is not None and most < filters[f"min_{limit}"]:
            raise IdiolectError(f"'{key}.filters.max_{limit}' should be at least min_{limit}.")
    if (filters["window_words"] or math.inf) < filters["min_words"]:
        raise IdiolectError(f"'{key}.filters.window_words' should be at least min_words.")


def _listed_experiments(value: object, key: str) -> list[str]:
    if not isinstance(value, list):
        raise IdiolectError(f"'{key}' should be a list of names, not {value!r}.")
    for name in value:
        EXPERIMENTS.module(name, key)
    return list(dict.fromkeys(value))


def _require_distinct(kind: str, names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise IdiolectError(f"Two experiments have a {kind} called '{repeated[0]}': rename one.")


def _find_experiments(config: Mapping[str, Any], config_folder: Path) -> dict[str, Experiment]:
    """The built-in ones in the order of config.yaml, and then the user's."""
    listed = _listed_experiments(config["experiments"], "experiments")
    for name, entry in entries(config, "corpora").items():
        if entry.get("experiments") is not None:
            listed += _listed_experiments(entry["experiments"], f"corpora.{name}.experiments")
    always = [name for name in EXPERIMENTS.built_in() if EXPERIMENTS[name].always]
    usual = read_yaml(config_folder / "config.yaml")["experiments"]
    found = {
        name: EXPERIMENTS[name] for name in (*always, *usual, *EXPERIMENTS.built_in(), *listed)
    }
    declared = found.values()
    _require_distinct("table", (table.name for e in declared for table in e.tables))
    _require_distinct("step", (step.name for e in declared for step in e.steps))
    _require_distinct("figure", (figure.name for e in declared for figure in e.figures))
    keys = [key for e in declared for key in (*e.sections, *e.study_settings)]
    general = [*TOP_LEVEL, *CORPUS_SECTIONS, *MODEL_SECTIONS, *STUDY_SECTIONS]
    _require_distinct("setting", [*keys, *general])
    for name, experiment in found.items():
        functions = [step.name for step in experiment.steps if not step.function]
        for function in [*functions, *(f"draw_{figure.name}" for figure in experiment.figures)]:
            require_definition(EXPERIMENTS.module(name), function)
    return found


class _StudyPlanner:
    """Checks what the corpora share, so that a mistake is reported where it was written."""

    def __init__(self, config: Mapping[str, Any], config_folder: Path) -> None:
        self.config, self.experiments = config, _find_experiments(config, config_folder)
        self.plans: dict[str, CorpusPlan] = {}
        self.sections, study_settings = CORPUS_SECTIONS | MODEL_SECTIONS, dict[str, Any]()
        for experiment in self.experiments.values():
            self.sections |= experiment.sections
            study_settings |= experiment.study_settings
        known_keys(config, [*TOP_LEVEL, *self.sections, *STUDY_SECTIONS, *study_settings], "")
        self.defaults: dict[str, Any] = {
            name: section(kind, {**defaults, **mapping(config.get(name, {}), name)}, name)
            for name, (kind, defaults) in self.sections.items()
        }
        origin = mapping(config["corpus_defaults"], "corpus_defaults")
        known_keys(origin, schema.Origin.__annotations__, "corpus_defaults")
        general = section(
            schema.General, {name: config[name] for name in schema.General.__annotations__}, ""
        )
        word_list = config_folder / "function_words.txt"
        if general["function_words"]:
            word_list = existing(general["function_words"], "function_words")
        self.models = ModelPlanner(config, read_function_words(word_list))
        self.shared: dict[str, Any] = {
            **general,
            **{name: section(kind, config[name], name) for name, kind in STUDY_SECTIONS.items()},
            "retraining": changes_to_models(config["retraining"], self.models, "retraining"),
            **{key: plan(config.get(key), self.models) for key, plan in study_settings.items()},
        }

    def _with_their_bases(self, chosen: list[str]) -> list[str]:
        wanted = {*chosen, *(base for name in chosen for base in self.experiments[name].builds_on)}
        return [name for name, found in self.experiments.items() if found.always or name in wanted]

    def _trained(
        self, models: list[str], experiments: list[str], analysed: Mapping[str, Any]
    ) -> list[str]:
        trained = list(models)
        for experiment in (self.experiments[name] for name in experiments):
            if experiment.adds_models:
                trained += experiment.adds_models(self.shared)
            if experiment.uses_analysed_model:
                trained += [
                    one_of(name, analysable(self.models), f"analysed.{key}")
                    for key in ("model", "retrained")
                    if (name := analysed[key])
                    and (key == "model" or name not in self.models.removed)
                ]
        return trained

    def corpus(self, name: str, entry: dict[str, Any]) -> Corpus:
        key, listed = f"corpora.{name}", self.models.listed
        known_keys(
            entry, [*schema.Origin.__annotations__, *self.sections, "models", "experiments"], key
        )
        sections: dict[str, Any] = {}
        for title, (kind, _) in self.sections.items():
            given = mapping(entry.pop(title, {}), f"{key}.{title}")
            sections[title] = section(kind, self.defaults[title] | given, f"{key}.{title}")
        _check_sections(sections, key)
        models, chosen = entry.pop("models", None), entry.pop("experiments", None)
        models = listed if models is None else names(models, listed, f"{key}.models")
        experiments = self._with_their_bases(
            self.config["experiments"] if chosen is None else chosen
        )
        origin = section(schema.Origin, self.config["corpus_defaults"] | entry, key)
        one_of(origin["format"], FORMATS, f"{key}.format")
        texts, prices, absent = plan_sources(origin, sections["columns"], key)
        plan = CorpusPlan(
            name=name,
            results=Path("results", self.config["study"]),
            study_seed=self.shared["seed"],
            seed_name=origin["seed_name"] or name,
            settings=self.shared | sections,
            experiments=experiments,
            planner=self.models,
            models=models,
            trained=self._trained(models, experiments, sections["analysed"]),
            attributes=_attributes(origin, sections["probed"]["attributes"]),
            price_parts=list(prices),
            source_format=origin["format"],
            simulated=origin["simulated"]
            or any(source.kind == "simulated" for job in texts.values() for source in job),
            corpora=self.plans,
            path_of=path_of,
        )
        self.plans[name] = plan
        for title in ("cross_validation", "several_seeds"):
            for recipe in sections[title]["recipes"]:
                METHODS.module(recipe, f"{key}.{title}.recipes")
        for experiment in self.experiments.values():
            if experiment.check:
                experiment.check(plan)
        score_rows = {
            table.name: list(table.rows_for(plan))
            for experiment in experiments
            for table in self.experiments[experiment].tables
            if isinstance(table, ScoreTable)
        }
        others = [
            plan_source(location, setting)
            for experiment in experiments
            if (sources := self.experiments[experiment].sources)
            for setting, location in sources(plan).items()
        ]
        preparation = {title: sections[title] for title in CORPUS_SECTIONS}
        return Corpus(origin, texts, prices, absent, others, plan, score_rows, **preparation)


def _attributes(origin: schema.Origin, listed: list[str] | None) -> list[str]:
    """Those that the source gives of its authors."""
    if listed is None:
        listed = list(FORMATS[origin["format"]].attributes)
    return [name for name in dict.fromkeys(listed) if name not in ("ses", "ses-shuffled", "domain")]


def plan_study(config: Mapping[str, Any], config_folder: Path) -> Study:
    """Check everything that can be checked before a job starts."""
    planner = _StudyPlanner(config, config_folder)
    corpora = {
        name: planner.corpus(name, entry) for name, entry in entries(config, "corpora").items()
    }
    models = planner.models.models
    behind = [*models.values()] + [
        planner.models.encoder_of(corpus.plan.analysed)
        for corpus in corpora.values()
        if any(planner.experiments[name].fine_tunes for name in corpus.plan.experiments)
    ]
    study = Study(
        config["study"],
        planner.shared["seed"],
        corpora,
        models,
        planner.experiments,
        [model.encoder for model in behind if model.encoder],
        **{name: planner.shared[name] for name in STUDY_SECTIONS},
    )
    if not study.score_rows("verification"):
        raise IdiolectError(
            f"Study '{study.name}' has nothing to run: it needs an entry under 'corpora' "
            "and one under 'models'."
        )
    return study
