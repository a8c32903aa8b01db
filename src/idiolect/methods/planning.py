"""The models of a study: each one's method, its settings in full, and its pretrained files."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from idiolect.config.checks import (
    entries,
    existing,
    fields_of,
    known_keys,
    mapping,
    one_of,
    plain,
    section,
)
from idiolect.definitions import source_of
from idiolect.errors import IdiolectError
from idiolect.methods.base import METHODS, WITHOUT_EDITION, Method, Needs
from idiolect.nn.settings import Encoder

DEFAULT_RECIPE = "siamese"  # of a model that names none
REDRAWN = "all"  # the partition of a further seed that trains on no tercile
ENCODERS = Path("resources/encoders")
HUB_NAME = r"[A-Za-z0-9][\w.-]*(/[\w.-]+)?"
# False where only the tokeniser is wanted; a sentence-transformers model has several modules.
Weights = bool | Literal["of every module"]


@dataclass(frozen=True)
class EncoderSource:
    name: str
    revision: str | None
    local: bool
    with_weights: Weights = True

    @property
    def key(self) -> str:
        revision = f"--{self.revision}" if self.revision else ""
        part = {True: "", False: "--tokenizer", "of every module": "--modules"}[self.with_weights]
        return plain(self.name.replace("/", "--") + revision + part)

    @property
    def path(self) -> str:
        return self.name if self.local else str(ENCODERS / self.key)


def plan_encoder(
    name: str, revision: str | None, key: str, with_weights: Weights = True
) -> EncoderSource:
    if re.fullmatch(HUB_NAME, name) and not Path(name).is_dir():
        return EncoderSource(name, revision, local=False, with_weights=with_weights)
    folder = existing(name, key)
    if with_weights == "of every module" and (folder / "modules.json").is_file():
        return EncoderSource(str(folder), None, local=True)
    # Older sentence-transformers folders keep the encoder in their first module's subfolder.
    folder = next((config.parent for config in folder.glob("0_*/config.json")), folder)
    if with_weights and not (folder / "config.json").is_file():
        raise IdiolectError(f"'{key}' names {folder}, which has no config.json of an encoder.")
    return EncoderSource(str(folder), None, local=True)


@dataclass(frozen=True)
class Model:
    recipe: str
    settings: dict[str, Any]
    encoder: EncoderSource | None  # or just its tokeniser, or word vectors
    seeded_as: str  # models that an experiment compares share a seed
    partition: str | None = None  # its own file of pairs: a tercile's, or a further seed's

    @property
    def method(self) -> Method:
        return METHODS[self.recipe]

    @property
    def on_tercile(self) -> bool:
        return self.partition is not None and not self.partition.endswith(f"/{REDRAWN}")

    @property
    def needs(self) -> Needs:
        return self.method.needs

    def code(self, stage: str) -> list[str]:
        """The definitions that a job looks up by name, to `fit` or to `load` this model."""
        view = self.settings.get("view", "original")
        perturbation = [] if view == "original" else [f"idiolect.text.perturbations.{view}"]
        layout = [WITHOUT_EDITION] if "layout" in self.settings else []
        return [f"{METHODS.module(self.recipe)}.{stage}", *perturbation, *layout]


def _pretrained(values: Mapping[str, Any], key: str, recipe: str = "") -> EncoderSource | None:
    if values.get("encoder"):
        weights: Weights = "of every module" if recipe == "pretrained" else True
        return plan_encoder(values["encoder"], values.get("revision"), f"{key}.encoder", weights)
    if values.get("tokenizer"):
        return plan_encoder(values["tokenizer"], None, f"{key}.tokenizer", with_weights=False)
    if values.get("word_vectors"):
        path = existing(values["word_vectors"], f"{key}.word_vectors")
        return EncoderSource(str(path), None, local=True)
    return None


class ModelPlanner:
    def __init__(self, config: Mapping[str, Any], function_words: list[str]) -> None:
        recipes = mapping(config["recipes"], "recipes")
        importable = [name for name in recipes if source_of(str(name))]
        known_keys(recipes, [*METHODS.built_in(), *importable], "recipes")
        self.defaults: dict[str, Any] = {}
        for recipe, values in recipes.items():
            method, key = METHODS[recipe], f"recipes.{recipe}"
            given = {**method.defaults, **mapping(values, key)}
            self.defaults[recipe] = section(method.settings, given, key)
        self.function_words = function_words
        self.models: dict[str, Model] = {}
        self.removed = {
            name for name, entry in mapping(config["models"], "models").items() if entry is None
        }
        self._plan_listed(entries(config, "models"))
        self.listed = list(self.models)

    def _plan_listed(self, listed: dict[str, dict[str, Any]]) -> None:
        recipes = {}
        for name, entry in listed.items():
            named_after_one = name in self.defaults or name in METHODS.built_in()
            recipes[name] = entry.pop("recipe", name if named_after_one else DEFAULT_RECIPE)
            METHODS.module(recipes[name], f"models.{name}.recipe")
        # Those that borrow from another model come last.
        for name in sorted(listed, key=lambda name: bool(METHODS[recipes[name]].borrows)):
            if self._with_defaults(recipes[name], listed[name]).get("like") in list(self.removed):
                self.removed.add(name)
            else:
                self.models[name] = self.build(recipes[name], listed[name], name, f"models.{name}")
        self.models = {name: self.models[name] for name in listed if name in self.models}

    def _with_defaults(self, recipe: str, given: Mapping[str, Any]) -> dict[str, Any]:
        return {**self.defaults.get(recipe, METHODS[recipe].defaults), **given}

    def build(self, recipe: str, given: Mapping[str, Any], seeded_as: str, key: str) -> Model:
        method = METHODS[recipe]
        wanted = self._with_defaults(recipe, given)
        layout = one_of(wanted.pop("layout", "kept"), ("kept", "ignored"), f"{key}.layout")
        values: dict[str, Any] = section(method.settings, wanted, key)
        if method.borrows:
            lenders = [name for name, model in self.models.items() if model.method.lends_settings]
            lender = self.models[one_of(values.pop("like"), lenders, f"{key}.like")]
            borrowed = {name: lender.settings[name] for name in fields_of(method.borrows)}
            values = borrowed | {name: value for name, value in values.items() if value is not None}
        if values.get("same_margin", 0) < values.get("different_margin", 0):
            raise IdiolectError(f"'{key}.same_margin' should be at least different_margin.")
        if values.get("view", "original") != "original" and values.get("windows", 1) > 1:
            raise IdiolectError(
                f"'{key}.windows' should be 1: a perturbation reads only a text's start."
            )
        if values.get("view") in ("function", "content"):
            values["function_words"] = self.function_words
        if layout == "ignored":  # any model takes this setting, and one without it keeps the layout
            values["layout"] = layout
        return Model(recipe, values, _pretrained(values, key, recipe), seeded_as)

    def encoder_of(self, name: str) -> Model:
        """The pretrained transformer behind a model, or else the default recipe's."""
        model, wanted = self.models[name], fields_of(Encoder)
        has_one = wanted.keys() <= fields_of(model.method.settings).keys()
        source = model.settings if has_one else self.defaults[DEFAULT_RECIPE]
        values = {setting: source[setting] for setting in wanted}
        return Model("untrained", values, _pretrained(values, f"models.{name}"), name)

    def add(self, name: str, model: Model) -> str:
        """The name under which this run is trained: an identical one's, if there is one."""
        for earlier, same in self.models.items():
            if same == model:
                return earlier
        if name in self.models:
            raise IdiolectError(f"An experiment needs the name '{name}': rename that model.")
        self.models[name] = model
        return name
