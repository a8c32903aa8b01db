"""Scoring the development and test pairs with any model."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from idiolect.errors import IdiolectError, Unsupported
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware


def load_model(folder: Path, hardware: Hardware) -> Any:
    description = read_description(folder)
    if reason := description.facts.get("unsupported"):
        raise Unsupported(f"the model was not trained, as {reason}")
    name = f"idiolect.models.{description.recipe}"
    known = str(description.recipe).isidentifier() and find_spec(name)
    if not known or not hasattr(module := import_module(name), "load"):
        raise IdiolectError(f"{folder} has the recipe {description.recipe!r}, which is unknown.")
    return module.load(folder, hardware)


def score_pairs(folder: Path, corpus: Path, pairs: Path, hardware: Hardware) -> pd.DataFrame:
    """A model of a permuted view also gets `score_original`, on the texts as written."""
    held_out = pd.read_parquet(pairs, filters=[("split", "!=", "train")])
    description = read_description(folder)
    if "unsupported" in description.facts:
        return held_out[:0].assign(score=0.0)
    model = load_model(folder, hardware)
    blind = held_out[["a", "b", "same_domain"]]  # a model is shown no author and no label
    held_out["score"] = model.score(blind, corpus)
    if description.settings.get("view") in ("tokens", "sentences"):
        model.view = "original"
        held_out["score_original"] = model.score(blind, corpus)
    return held_out
