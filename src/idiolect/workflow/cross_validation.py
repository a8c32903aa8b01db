"""Testing a model that trains quickly on every author, each while she is held out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from idiolect.config.schema import Pairs
from idiolect.corpus.pairs import read_text_index, sample_pairs
from idiolect.corpus.schema import PAIRS
from idiolect.errors import IdiolectError, Unsupported
from idiolect.methods.folder import Description, write_description
from idiolect.methods.models import LayoutBlind, as_trained_today, fit_model, normaliser
from idiolect.seeds import derive_seed
from idiolect.workflow.pipeline import Task, scored_by

DEVELOPMENT_SHARE = 0.15  # of the authors that a fold does not hold out
DRAWS = 5  # of a fold's test pairs: scoring more of them is cheap, and takes out their noise


def fold_splits(authors: Sequence[str], folds: int, seed: int) -> Iterator[dict[str, str]]:
    """Each author's split in each fold. She is a test author in exactly one."""
    order = sorted(set(authors), key=lambda author: (derive_seed(seed, author), author))
    for fold in range(folds):
        test = set(order[fold::folds])
        start = len(order) * fold // folds  # so that the development authors differ too
        others = [a for a in order[start:] + order[:start] if a not in test]
        dev = others[: max(2, round(DEVELOPMENT_SHARE * len(others)))]
        yield (
            dict.fromkeys(others, "train") | dict.fromkeys(dev, "dev") | dict.fromkeys(test, "test")
        )


def _each_fold(
    task: Task, recipe: str, settings: Mapping[str, Any], pairs: Pairs, folds: int, seed: int
) -> Iterator[tuple[Description, pd.DataFrame]]:
    texts = read_text_index(task.corpus)
    for fold, split_of in enumerate(fold_splits([text.author for text in texts], folds, seed)):
        try:
            tables = [
                sample_pairs(texts, split_of, pairs, derive_seed(seed, fold, draw))[0]
                for draw in range(DRAWS)
            ]
        except IdiolectError:
            raise Unsupported(f"there are too few authors for {folds} folds") from None
        with TemporaryDirectory() as scratch:
            in_fold = replace(
                task,
                pairs=Path(scratch, "pairs"),
                checkpoints=Path(scratch, "state"),
                seed=derive_seed(task.seed, fold),
            )
            pq.write_table(tables[0], in_fold.pairs)
            data = in_fold.training_data(settings)
            model, description = fit_model(recipe, data, settings, task.hardware)
        test = pd.concat(table.to_pandas() for table in tables).query("split == 'test'")
        model = (
            LayoutBlind(model, plain)
            if (plain := normaliser(as_trained_today(settings)))
            else model
        )
        scored = scored_by(model, settings, test, task.corpus)
        # Each fold's model has its own threshold, which becomes 0 so that the folds can be pooled.
        scored[scored.filter(like="score").columns] -= description.threshold
        yield description, scored


def cross_validate(
    task: Task, recipe: str, settings: Mapping[str, Any], pairs: Pairs, folds: int, seed: int
) -> pd.DataFrame:
    """The scored test pairs of all folds. `task.output` gets a description, and no weights.

    `seed` draws the folds and their pairs, so models that share it meet the same pairs.
    """
    try:
        descriptions, scored = zip(
            *_each_fold(task, recipe, settings, pairs, folds, seed), strict=True
        )
    except Unsupported as reason:
        facts, summary = {"unsupported": str(reason)}, f"It was not trained: {reason}."
        write_description(task.output, Description(recipe, settings, 0, facts, summary))
        return PAIRS.empty_table().to_pandas().assign(score=0.0)
    first = descriptions[0]
    write_description(
        task.output, replace(first, threshold=0, facts=first.facts | {"folds": folds})
    )
    return pd.concat(scored, ignore_index=True)
