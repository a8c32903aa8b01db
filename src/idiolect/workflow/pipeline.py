"""From a corpus and its pairs to a model, its scores and its embeddings.

The rules and `idiolect train` both call these functions. They read the files, and hand the methods
only texts.
"""

import logging
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.corpus.schema import read_test_texts
from idiolect.corpus.unsupported import require_supported
from idiolect.errors import Unsupported
from idiolect.evaluation.sides import with_texts
from idiolect.files import digest_of, files_under, sha256_of
from idiolect.frames import read_frame
from idiolect.methods.base import Hardware
from idiolect.methods.folder import Description, read_description, write_description
from idiolect.methods.models import LayoutBlind, fit_model, load_model, save_model, scores_of
from idiolect.text.datasets import (
    Checkpoints,
    LabelledPairs,
    TrainingData,
    numbered,
    sample_of_pairs,
)

log = logging.getLogger(__name__)

TEXTS_PER_GROUP = 32_768


@dataclass(frozen=True)
class Task:
    """The files of one training."""

    corpus: Path
    pairs: Path
    pretrained: list[Path]  # the recipe's encoder, tokeniser or word vectors, if it has any
    output: Path
    checkpoints: Path
    seed: int
    hardware: Hardware
    checkpoint_seconds: float = 600
    code: str = ""  # its digest, so that other code never resumes this run

    def read_split(self, split: str, limit: int | None = None) -> LabelledPairs:
        require_supported(self.pairs)
        table = read_frame(self.pairs, filters=[("split", "==", split)])
        table = table.iloc[sample_of_pairs(len(table), limit, split)]
        pairs, ids = with_texts(table, self.corpus)
        authors = np.empty(len(ids), np.int64)
        authors[pairs.rows.ravel()] = numbered(table[["author_a", "author_b"]].to_numpy().ravel())
        domains = read_frame(self.corpus, columns=["text_id", "domain"]).set_index("text_id")
        labels = table["same_author"].to_numpy(copy=True), authors, numbered(domains["domain"][ids])
        return LabelledPairs(pairs.texts, pairs.rows, pairs.same_domain, *labels)

    def training_data(self, settings: Mapping[str, Any]) -> TrainingData:
        def read(split: str) -> LabelledPairs:
            return self.read_split(split, settings.get("max_pairs") if split == "train" else None)

        def run_name() -> str:
            inputs = [self.corpus, self.pairs, *chain(*map(files_under, self.pretrained))]
            return digest_of([self.code, settings, self.seed, [*map(sha256_of, inputs)]])

        checkpoints = Checkpoints(self.checkpoints, self.checkpoint_seconds, run_name)
        return TrainingData(read, self.seed, next(iter(self.pretrained), None), checkpoints)


def train_model(task: Task, recipe: str, settings: Mapping[str, Any], writes: bool = True) -> None:
    """A model that the corpus cannot support leaves a folder with the reason, for its table.

    Of several processes that train one model together, only one `writes` it.
    """
    try:
        model, description = fit_model(
            recipe, task.training_data(settings), settings, task.hardware
        )
    except Unsupported as reason:
        log.info("Not trained: %s", reason)
        facts, summary = {"unsupported": str(reason)}, f"It was not trained: {reason}."
        if writes:
            write_description(task.output, Description(recipe, settings, 0, facts, summary))
        return
    if writes:
        save_model(model, description, task.output)
        shutil.rmtree(task.checkpoints, ignore_errors=True)


def scored_by(
    model: Any, settings: Mapping[str, Any], pairs: pd.DataFrame, corpus: Path
) -> pd.DataFrame:
    """A model that was trained on permuted texts also gets `score_original`, on them as written."""
    texts, _ = with_texts(pairs, corpus)
    scored = pairs.assign(score=scores_of(model, texts))
    if settings.get("view") in ("tokens", "sentences"):
        (model.model if isinstance(model, LayoutBlind) else model).view = "original"
        scored["score_original"] = scores_of(model, texts)
    return scored


def score_pairs(folder: Path, corpus: Path, pairs: Path, hardware: Hardware) -> pd.DataFrame:
    """The development and test pairs, each with its `score`."""
    held_out = read_frame(pairs, filters=[("split", "!=", "train")])
    description = read_description(folder)
    if "unsupported" in description.facts:
        return held_out[:0].assign(score=0.0)
    return scored_by(load_model(folder, hardware), description.settings, held_out, corpus)


def embed_test_texts(
    folder: Path, corpus: Path, splits: Path, output: Path, hardware: Hardware
) -> None:
    model = load_model(folder, hardware)
    texts = read_test_texts(corpus, splits, ["text_id", "author", "text"])

    def embedded(start: int) -> pa.Table:
        group = texts.slice(start, TEXTS_PER_GROUP)
        vectors = model.embed(group["text"].to_pylist())
        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        return group.drop_columns("text").append_column("vector", column)

    first = embedded(0)
    with pq.ParquetWriter(output, first.schema, use_dictionary=["author"]) as writer:
        writer.write_table(first)
        for start in range(TEXTS_PER_GROUP, len(texts), TEXTS_PER_GROUP):
            writer.write_table(embedded(start))
