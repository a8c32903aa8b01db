"""Scoring the development and test pairs with any model."""

from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware


def load_model(folder: Path, hardware: Hardware) -> Any:
    recipe = read_description(folder).recipe
    return import_module(f"idiolect.models.{recipe}").load(folder, hardware)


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
