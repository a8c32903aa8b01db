"""Scoring the development and test pairs with any model."""

from importlib import import_module
from pathlib import Path

import pandas as pd

from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware


def score_pairs(folder: Path, corpus: Path, pairs: Path, hardware: Hardware) -> pd.DataFrame:
    recipe = read_description(folder).recipe
    model = import_module(f"idiolect.models.{recipe}").load(folder, hardware)
    held_out = pd.read_parquet(pairs, filters=[("split", "!=", "train")])
    # A model is shown no author and no label.
    return held_out.assign(score=model.score(held_out[["a", "b", "same_domain"]], corpus))
