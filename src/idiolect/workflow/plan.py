"""A study, checked and with every default filled in."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from idiolect.config import schema
from idiolect.config.checks import entries, existing, known_keys, mapping, names, one_of, section
from idiolect.errors import IdiolectError
from idiolect.workflow.encoders import EncoderSource
from idiolect.workflow.experiments import EXPERIMENTS, Experiments, plan_experiments
from idiolect.workflow.fingerprints import Methods, plan_methods
from idiolect.workflow.models import Model, ModelPlanner
from idiolect.workflow.retrainings import ScoreRow
from idiolect.workflow.shifts import plan_shifts
from idiolect.workflow.sources import Source, plan_sources

CORPUS_SECTIONS: dict[str, type] = {
    "columns": schema.Columns,
    "cleaning": schema.Cleaning,
    "filters": schema.Filters,
    "splits": schema.Splits,
    "pairs": schema.Pairs,
    "idiolects": schema.Idiolects,
    "partitions": schema.Partitions,
    "analogies": schema.Analogies,
    "probed": schema.Probed,
    "probes": schema.Probes,
    "calibration": schema.Calibration,
    "fingerprints": schema.Fingerprints,
    "population": schema.Population,
    "author_vectors": schema.AuthorVectors,
    "split_half": schema.SplitHalf,
    "stability": schema.Stability,
    "sociolects": schema.Sociolects,
    "influence": schema.Influence,
}
STUDY_SECTIONS: dict[str, type] = {
    "hardware": schema.Hardware,
    "retrieval": schema.Retrieval,
    "verification": schema.Verification,
}
TOP_LEVEL = [
    *("study", "seed", "corpora", "corpus_defaults", "recipes", "models", "experiments"),
    *("analysed", "retraining", "function_words", "tokenizers", "sweep", "shifts", "show_names"),
    "preflight",
]


@dataclass(frozen=True)
class Corpus:
    origin: schema.Origin
    texts: dict[str, list[Source]]
    prices: dict[str, list[Source]]
    absent: dict[str, str]  # local parts that have no file, and why
    experiments: Experiments
    methods: Methods
    columns: schema.Columns
    cleaning: schema.Cleaning
    filters: schema.Filters
    splits: schema.Splits
    pairs: schema.Pairs
    idiolects: schema.Idiolects
    partitions: schema.Partitions
    analogies: schema.Analogies
    probed: schema.Probed
    probes: schema.Probes
    calibration: schema.Calibration
    fingerprints: schema.Fingerprints
    population: schema.Population
    author_vectors: schema.AuthorVectors
    split_half: schema.SplitHalf
    stability: schema.Stability
    sociolects: schema.Sociolects
    influence: schema.Influence

    @property
    def markup(self) -> str:
        """The module of `corpus.cleaning` that knows this format's conventions."""
        source_format = self.origin["format"]
        return "reddit" if source_format in ("convokit", "pushshift") else source_format

    @property
    def simulated(self) -> bool:
        sources = [source for job in self.texts.values() for source in job]
        return self.origin["simulated"] or any(source.kind == "simulated" for source in sources)

    @property
    def reader_options(self) -> dict[str, Any]:
        text: dict[str, Any] = {"encoding": self.origin["encoding"]}
        table = text | {"columns": self.columns, "date_order": self.origin["date_order"]}
        return {"folders": text, "table": table}.get(self.origin["format"], {})

    @property
    def known(self) -> list[str]:
        """The attributes that the source gives of its authors."""
        own = self.probed["attributes"]
        if own is None:
            own = ["gender", "age"] if self.origin["format"] == "blogs" else []
        return [name for name in dict.fromkeys(own) if name not in ("ses", "domain")]

    @property
    def attributes(self) -> list[str]:
        """What is probed."""
        return ["ses", *self.known, "domain"]


@dataclass(frozen=True)
class Study:
    name: str
    seed: int
    show_names: bool
    corpora: dict[str, Corpus]
    models: dict[str, Model]
    shifts: dict[str, schema.Shift]
    hardware: schema.Hardware
    retrieval: schema.Retrieval
    verification: schema.Verification

    def seed_name(self, corpus: str) -> str:
        return self.corpora[corpus].origin["seed_name"] or corpus

    def score_rows(self, table: str) -> list[tuple[str, ScoreRow]]:
        return [
            (name, row)
            for name, corpus in self.corpora.items()
            for row in corpus.experiments.score_rows.get(table, [])
        ]

    def corpora_with(self, experiment: str) -> list[str]:
        return [name for name, own in self.corpora.items() if experiment in own.experiments.names]

    def encoders(self) -> dict[str, EncoderSource]:
        """Those that are downloaded, by their key."""
        probes = [corpus.experiments.fine_tuned for corpus in self.corpora.values()]
        used = [model.encoder for model in [*self.models.values(), *probes] if model]
        return {encoder.key: encoder for encoder in used if encoder and not encoder.local}

    def downloads(self) -> dict[str, tuple[Source, bool]]:
        """Each remote source by its key, and whether it is kept once it has been read."""
        found: dict[str, tuple[Source, bool]] = {}
        for corpus in self.corpora.values():
            for sources in [*corpus.texts.values(), *corpus.prices.values()]:
                for source in sources:
                    found[source.key] = source, corpus.origin["keep_downloads"]
                    if source.groups:
                        found[source.groups.key] = source.groups, True
        return {key: entry for key, entry in found.items() if entry[0].kind in ("url", "npm")}

    def summary(self) -> str:
        models = dict.fromkeys(row.run for _, row in self.score_rows("verification"))
        experiments = [name for name in EXPERIMENTS if self.corpora_with(name)]
        parts = {"corpora": [*self.corpora], "models": [*models], "experiments": experiments}
        listed = "; ".join(f"{name}: {', '.join(own) or 'none'}" for name, own in parts.items())
        return f"Study: {self.name} ({listed})"


def _check_sections(sections: Mapping[str, Any], key: str) -> None:
    if not math.isclose(total := sum(sections["splits"].values()), 1, abs_tol=1e-6):
        raise IdiolectError(f"'{key}.splits' should add up to 1, not {total:g}.")
    filters = sections["filters"]
    for limit in ("texts_per_domain", "domains"):
        most = filters[f"max_{limit}"]
        if most is not None and most < filters[f"min_{limit}"]:
            raise IdiolectError(f"'{key}.filters.max_{limit}' should be at least min_{limit}.")
    for attribute in sections["probed"]["attributes"] or []:
        if not re.fullmatch(r"\w[\w.-]*", attribute):
            raise IdiolectError(
                f"{attribute!r} in '{key}.probed.attributes' should be a name of letters and "
                "digits, with '_' for a space."
            )
    if (filters["window_words"] or math.inf) < filters["min_words"]:
        raise IdiolectError(f"'{key}.filters.window_words' should be at least min_words.")


def _plan_corpus(
    entry: dict[str, Any], config: Mapping[str, Any], planner: ModelPlanner, key: str
) -> Corpus:
    valid = [*schema.Origin.__annotations__, *CORPUS_SECTIONS, "models", "experiments"]
    known_keys(entry, valid, key)
    sections: dict[str, Any] = {
        name: section(
            kind, config[name] | mapping(entry.pop(name, {}), f"{key}.{name}"), f"{key}.{name}"
        )
        for name, kind in CORPUS_SECTIONS.items()
    }
    _check_sections(sections, key)
    models, chosen = entry.pop("models", None), entry.pop("experiments", None)
    experiments = plan_experiments(
        config,
        planner,
        names(
            config["experiments"] if chosen is None else chosen, EXPERIMENTS, f"{key}.experiments"
        ),
        planner.listed if models is None else names(models, planner.listed, f"{key}.models"),
        sections["calibration"]["models"],
    )
    origin = section(schema.Origin, config["corpus_defaults"] | entry, key)
    methods = plan_methods(
        sections["fingerprints"], sections["author_vectors"], planner, f"{key}.fingerprints"
    )
    return Corpus(origin, *plan_sources(origin, key), experiments, methods, **sections)


def plan_study(config: Mapping[str, Any], config_folder: Path) -> Study:
    """Check everything that can be checked before a job starts."""
    known_keys(config, [*TOP_LEVEL, *CORPUS_SECTIONS, *STUDY_SECTIONS], "")
    # Checked on their own first, so that a mistake is reported where it was written.
    for name, kind in CORPUS_SECTIONS.items():
        section(kind, config[name], name)
    names(config["experiments"], EXPERIMENTS, "experiments")
    defaults = mapping(config["corpus_defaults"], "corpus_defaults")
    known_keys(defaults, schema.Origin.__annotations__, "corpus_defaults")
    sections: dict[str, Any] = {
        name: section(kind, config[name], name) for name, kind in STUDY_SECTIONS.items()
    }
    given = {name: config[name] for name in schema.General.__annotations__}
    general = section(schema.General, given, "")
    seed, word_list = general["seed"], general["function_words"]
    built_in = config_folder / "function_words.txt"
    planner = ModelPlanner(config, existing(word_list, "function_words") if word_list else built_in)
    corpora = {
        name: _plan_corpus(entry, config, planner, f"corpora.{name}")
        for name, entry in entries(config, "corpora").items()
    }
    study = Study(
        config["study"],
        seed,
        general["show_names"],
        corpora,
        planner.models,
        plan_shifts(config),
        **sections,
    )
    if not study.score_rows("verification"):
        raise IdiolectError(
            f"Study '{study.name}' has nothing to run: it needs an entry under 'corpora' "
            "and one under 'models'."
        )
    graded = [name for name, shift in study.shifts.items() if shift["graded"]]
    for name in study.corpora_with("analogies"):
        one_of(corpora[name].analogies["plotted"], study.shifts, "analogies.plotted")
        one_of(corpora[name].analogies["plotted_graded"], graded, "analogies.plotted_graded")
    return study
