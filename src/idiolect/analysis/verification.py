"""The tables of Zhu & Jurgens that measure scored pairs: 1 to 4, 6, 9 and 10."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from idiolect.corpus.schema import CELLS
from idiolect.evaluation.metrics import METRICS, measure
from idiolect.evaluation.rows import Row, training_behind
from idiolect.models.folder import read_description
from idiolect.seeds import derive_seed

EXTRA_FACTS = {"verification": "encoder", "tokenizers": "vocabulary", "partitions": "train_authors"}


@dataclass(frozen=True)
class Run:
    corpus: str
    labels: dict[str, Any]
    column: str
    folder: Path
    scores: Path
    seed_name: str


def accuracy_by_cell(scored: pd.DataFrame, threshold: float) -> dict[str, float | None]:
    correct = (scored["score"].astype(float) > threshold) == scored["same_author"]
    means = correct.groupby([scored["same_author"], scored["same_domain"]]).mean().to_dict()
    return {name: means.get(cell) for name, cell in CELLS.items()}


def _row(table: str, run: Run, samples: int, seed: int) -> Row:
    model = read_description(run.folder)
    test = pd.read_parquet(run.scores, filters=[("split", "==", "test")])
    row: Row = {"corpus": run.corpus, **run.labels}
    remark = None
    if table == "errors":
        row |= accuracy_by_cell(test, model.threshold)
        if len(test) and test["same_domain"].nunique() == 1:
            lacking = "across domains" if test["same_domain"].all() else "within a domain"
            remark = f"no test pair lies {lacking}"
    elif test.empty:
        row |= {metric + end: None for metric in METRICS for end in ("", "_low", "_high")}
    else:
        # Every model of a corpus meets the same resamples.
        seed = derive_seed(seed, "bootstrap", run.seed_name)
        row |= measure(test.assign(score=test[run.column]), model.threshold, samples, seed)
        if (test[run.column] > model.threshold).nunique() == 1:
            remark = "all pairs lie on one side of the threshold"
    row |= {
        "threshold": model.threshold if len(test) else None,
        "test_authors": pd.concat([test["author_a"], test["author_b"]]).nunique(),
        "test_pairs": len(test),
    }
    if fact := EXTRA_FACTS.get(table):
        row[fact] = model.facts.get(fact)
    return row | training_behind(model, remark)


def score_rows(table: str, runs: Iterable[Run], samples: int, seed: int) -> list[Row]:
    return [_row(table, run, samples, seed) for run in runs]
