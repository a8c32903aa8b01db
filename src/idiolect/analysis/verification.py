"""Table 1 of Zhu & Jurgens: authorship verification on the test authors."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from idiolect.analysis.metrics import measure
from idiolect.models.folder import read_description
from idiolect.seeds import derive_seed


@dataclass(frozen=True)
class Run:
    corpus: str
    model: str
    simulated: bool
    folder: Path
    scores: Path


def _note(run: Run, facts: dict[str, Any]) -> str:
    notes = ["simulated data"] if run.simulated else []
    if "control" in facts:
        notes.append(f"control: {facts['control']}")
    if facts.get("layers") != facts.get("encoder_layers"):
        notes.append(f"shrunken: {facts['layers']} of {facts['encoder_layers']} layers")
    return "; ".join(notes)


def _row(run: Run, samples: int, seed: int) -> dict[str, Any]:
    description = read_description(run.folder)
    test = pd.read_parquet(run.scores, filters=[("split", "==", "test")])
    return {
        "corpus": run.corpus,
        "model": run.model,
        # Every model of a corpus meets the same resamples.
        **measure(test, description.threshold, samples, derive_seed(seed, "bootstrap", run.corpus)),
        "threshold": description.threshold,
        "test_authors": pd.concat([test["author_a"], test["author_b"]]).nunique(),
        "test_pairs": len(test),
        "encoder": description.facts.get("encoder"),
        "train_pairs": description.facts.get("train_pairs", 0),
        "epochs": description.facts.get("epochs", 0),
        "note": _note(run, description.facts),
    }


def verification_table(runs: Iterable[Run], samples: int, seed: int) -> pd.DataFrame:
    return pd.DataFrame([_row(run, samples, seed) for run in runs])
