"""A study, checked and with every default filled in."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from idiolect import settings
from idiolect.errors import IdiolectError
from idiolect.study.checks import known_keys, mapping, one_of, safe_name, section
from idiolect.study.encoders import EncoderSource, plan_encoder
from idiolect.study.sources import Source, plan_sources

CORPUS_SECTIONS: dict[str, type] = {
    "cleaning": settings.Cleaning,
    "filters": settings.Filters,
    "splits": settings.Splits,
    "pairs": settings.Pairs,
}
STUDY_SECTIONS: dict[str, type] = {
    "hardware": settings.Hardware,
    "retrieval": settings.Retrieval,
    "verification": settings.Verification,
}
TOP_LEVEL = ["study", "seed", "corpora", "corpus_defaults", "recipes", "models"]


@dataclass(frozen=True)
class Model:
    recipe: str
    settings: dict[str, Any]
    encoder: EncoderSource | None


@dataclass(frozen=True)
class Corpus:
    origin: settings.Origin
    texts: dict[str, list[Source]]
    prices: dict[str, list[Source]]
    cleaning: settings.Cleaning
    filters: settings.Filters
    splits: settings.Splits
    pairs: settings.Pairs
    models: list[str]

    @property
    def markup(self) -> str:
        """The module of `corpus.cleaning` that knows this format's conventions."""
        source_format = self.origin["format"]
        return "reddit" if source_format in ("convokit", "pushshift") else source_format


@dataclass(frozen=True)
class Study:
    name: str
    seed: int
    corpora: dict[str, Corpus]
    models: dict[str, Model]
    hardware: settings.Hardware
    retrieval: settings.Retrieval
    verification: settings.Verification

    @property
    def runs(self) -> list[tuple[str, str]]:
        """Every (corpus, model) that the study trains and scores."""
        return [(name, model) for name, corpus in self.corpora.items() for model in corpus.models]

    def downloads(self) -> dict[str, tuple[Source, bool]]:
        """Each remote source by its key, and whether it is kept once it has been read."""
        found: dict[str, tuple[Source, bool]] = {}
        for corpus in self.corpora.values():
            for sources in [*corpus.texts.values(), *corpus.prices.values()]:
                for source in sources:
                    found[source.key] = source, corpus.origin["keep_downloads"]
                    if source.groups:
                        found[source.groups.key] = source.groups, True
        return {key: entry for key, entry in found.items() if entry[0].kind != "local"}

    def summary(self) -> str:
        models = dict.fromkeys(model for _, model in self.runs)
        return (
            f"Study: {self.name} (corpora: {', '.join(self.corpora)}; models: {', '.join(models)})"
        )


def _entries(config: Mapping[str, Any], key: str) -> dict[str, dict[str, Any]]:
    """The named entries of a section; `name: null` removes one that a weaker layer has."""
    return {
        safe_name(name, key): mapping(entry, f"{key}.{name}")
        for name, entry in mapping(config[key], key).items()
        if entry is not None
    }


def _plan_models(config: Mapping[str, Any]) -> dict[str, Model]:
    recipes = mapping(config["recipes"], "recipes")
    known_keys(recipes, settings.RECIPES, "recipes")
    defaults: dict[str, Any] = {
        recipe: section(settings.RECIPES[recipe], values, f"recipes.{recipe}")
        for recipe, values in recipes.items()
    }
    checked: dict[str, tuple[str, dict[str, Any]]] = {}
    for name, entry in _entries(config, "models").items():
        key = f"models.{name}"
        if "recipe" not in entry and name in recipes:
            entry["recipe"] = name
        recipe = one_of(entry.pop("recipe", "siamese"), recipes, f"{key}.recipe")
        known_keys(entry, ["recipe", *settings.RECIPES[recipe].__annotations__], key)
        checked[name] = recipe, section(settings.RECIPES[recipe], defaults[recipe] | entry, key)

    models = {}
    with_encoder = [name for name, (_, values) in checked.items() if "encoder" in values]
    for name, (recipe, own) in checked.items():
        key, values = f"models.{name}", own
        if recipe == "untrained":
            _, trained = checked[one_of(own["like"], with_encoder, f"{key}.like")]
            values = {field: trained[field] for field in settings.Encoder.__annotations__}
        if recipe == "siamese" and values["same_margin"] < values["different_margin"]:
            raise IdiolectError(f"'{key}.same_margin' should be at least different_margin.")
        encoder = None
        if "encoder" in values:
            encoder = plan_encoder(values["encoder"], values["revision"], f"{key}.encoder")
        models[name] = Model(recipe, values, encoder)
    return models


def _plan_corpus(
    entry: dict[str, Any], config: Mapping[str, Any], models: list[str], key: str
) -> Corpus:
    known_keys(entry, [*settings.Origin.__annotations__, *CORPUS_SECTIONS, "models"], key)
    sections: dict[str, Any] = {
        name: section(
            schema, config[name] | mapping(entry.pop(name, {}), f"{key}.{name}"), f"{key}.{name}"
        )
        for name, schema in CORPUS_SECTIONS.items()
    }
    if not math.isclose(total := sum(sections["splits"].values()), 1, abs_tol=1e-6):
        raise IdiolectError(f"'{key}.splits' should add up to 1, not {total:g}.")
    filters = sections["filters"]
    for limit in ("texts_per_domain", "domains"):
        if (
            filters[f"max_{limit}"] is not None
            and filters[f"max_{limit}"] < filters[f"min_{limit}"]
        ):
            raise IdiolectError(f"'{key}.filters.max_{limit}' should be at least min_{limit}.")

    chosen = entry.pop("models", None)
    if not isinstance(chosen, list | None):
        raise IdiolectError(f"'{key}.models' should be a list of model names, not {chosen!r}.")
    if chosen is not None:
        models = list(dict.fromkeys(one_of(name, models, f"{key}.models") for name in chosen))
    origin = section(settings.Origin, config["corpus_defaults"] | entry, key)
    return Corpus(origin, *plan_sources(origin, key), models=models, **sections)


def plan_study(config: Mapping[str, Any]) -> Study:
    """Check everything that can be checked before a job starts."""
    known_keys(config, [*TOP_LEVEL, *CORPUS_SECTIONS, *STUDY_SECTIONS], "")
    # Checked on their own first, so that a mistake is reported where it was written.
    for name, schema in CORPUS_SECTIONS.items():
        section(schema, config[name], name)
    defaults = mapping(config["corpus_defaults"], "corpus_defaults")
    known_keys(defaults, settings.Origin.__annotations__, "corpus_defaults")
    sections: dict[str, Any] = {
        name: section(schema, config[name], name) for name, schema in STUDY_SECTIONS.items()
    }
    models = _plan_models(config)
    corpora = {
        name: _plan_corpus(entry, config, list(models), f"corpora.{name}")
        for name, entry in _entries(config, "corpora").items()
    }
    seed = section(settings.General, {"seed": config["seed"]}, "")["seed"]
    study = Study(config["study"], seed, corpora, models, **sections)
    if not study.runs:
        raise IdiolectError(
            f"Study '{study.name}' has nothing to run: it needs an entry under 'corpora' "
            "and one under 'models'."
        )
    return study
