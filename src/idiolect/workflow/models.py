"""The models of a study: each one's recipe, its settings in full, and what it needs to run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from idiolect.config.checks import entries, existing, known_keys, mapping, one_of, section
from idiolect.errors import IdiolectError
from idiolect.methods import schemas
from idiolect.workflow.encoders import EncoderSource, plan_encoder
from idiolect.workflow.requests import NEEDS, NETWORK, Needs
from idiolect.workflow.word_list import read_function_words

DISTRIBUTED = ("siamese", "contrastive")  # one training of these can use several processes
RETRAINABLE = (*DISTRIBUTED, "static", "ngram")
EMBEDDERS = (*RETRAINABLE, "lstm", "untrained")
BORROWED = {"untrained": schemas.Encoder, "concat": schemas.FineTuning}


@dataclass(frozen=True)
class Model:
    recipe: str
    settings: dict[str, Any]
    encoder: EncoderSource | None  # or just its tokeniser, or word vectors
    seeded_as: str  # models that an experiment compares share a seed
    partition: str | None = None  # the third of the test authors that it trains on

    @property
    def needs(self) -> Needs:
        return NEEDS.get(self.recipe, NETWORK)

    @property
    def view_modules(self) -> list[str]:
        view = self.settings.get("view", "original")
        return [] if view == "original" else [f"text.views.{view}"]


def _pretrained(values: Mapping[str, Any], key: str) -> EncoderSource | None:
    if "encoder" in values:
        return plan_encoder(values["encoder"], values["revision"], f"{key}.encoder")
    if values.get("tokenizer"):
        return plan_encoder(values["tokenizer"], None, f"{key}.tokenizer", with_weights=False)
    if values.get("word_vectors"):
        path = existing(values["word_vectors"], f"{key}.word_vectors")
        return EncoderSource(str(path), None, local=True)
    return None


class ModelPlanner:
    def __init__(self, config: Mapping[str, Any], function_words: Path) -> None:
        recipes = mapping(config["recipes"], "recipes")
        known_keys(recipes, schemas.RECIPES, "recipes")
        self.defaults: dict[str, Any] = {
            recipe: section(schemas.RECIPES[recipe], values, f"recipes.{recipe}")
            for recipe, values in recipes.items()
        }
        self.function_words = read_function_words(function_words)
        self.models: dict[str, Model] = {}
        self.removed = {
            name for name, entry in mapping(config["models"], "models").items() if entry is None
        }
        self._plan_listed(entries(config, "models"))
        self.listed = list(self.models)
        self.tokenizers = {}
        for name, entry in entries(config, "tokenizers").items():
            self.tokenizers[name] = self.add(
                f"lstm-{name}", self.build("lstm", entry, "lstm", f"tokenizers.{name}")
            )
        self.removed |= {f"lstm-{name}" for name in config["tokenizers"]} - set(self.models)

    def _plan_listed(self, listed: dict[str, dict[str, Any]]) -> None:
        recipes = {}
        for name, entry in listed.items():
            recipe = entry.pop("recipe", name if name in self.defaults else "siamese")
            recipes[name] = one_of(recipe, self.defaults, f"models.{name}.recipe")
        # Those that borrow from another model come last.
        for name in sorted(listed, key=lambda name: recipes[name] in BORROWED):
            if (self.defaults[recipes[name]] | listed[name]).get("like") in list(self.removed):
                self.removed.add(name)
            else:
                self.models[name] = self.build(recipes[name], listed[name], name, f"models.{name}")
        self.models = {name: self.models[name] for name in listed if name in self.models}

    def names_of(self, *recipes: str) -> list[str]:
        return [name for name, model in self.models.items() if model.recipe in recipes]

    def build(self, recipe: str, given: Mapping[str, Any], seeded_as: str, key: str) -> Model:
        values: dict[str, Any] = section(
            schemas.RECIPES[recipe], self.defaults[recipe] | dict(given), key
        )
        if recipe in BORROWED:
            lender = self.models[
                one_of(values.pop("like"), self.names_of("siamese"), f"{key}.like")
            ]
            borrowed = {name: lender.settings[name] for name in BORROWED[recipe].__annotations__}
            values = borrowed | {name: value for name, value in values.items() if value is not None}
        if values.get("same_margin", 0) < values.get("different_margin", 0):
            raise IdiolectError(f"'{key}.same_margin' should be at least different_margin.")
        if values.get("view", "original") != "original" and values.get("windows", 1) > 1:
            raise IdiolectError(f"'{key}.windows' should be 1: a view reads a text's start only.")
        if values.get("view") in ("function", "content"):
            values["function_words"] = self.function_words
        return Model(recipe, values, _pretrained(values, key), seeded_as)

    def encoder_of(self, name: str) -> Model:
        """The pretrained transformer behind a model, or else the Siamese recipe's."""
        own = self.models[name]
        source = own.settings if own.recipe in DISTRIBUTED else self.defaults["siamese"]
        values = {setting: source[setting] for setting in schemas.Encoder.__annotations__}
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
