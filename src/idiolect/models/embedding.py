"""Embedding all of the test authors' texts, streamed to disk."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.corpus.schema import read_test_texts
from idiolect.models.hardware import Hardware
from idiolect.models.scoring import load_model

TEXTS_PER_GROUP = 32_768


def embed_test_texts(
    folder: Path, corpus: Path, splits: Path, output: Path, hardware: Hardware
) -> None:
    model = load_model(folder, hardware)
    texts = read_test_texts(corpus, splits, ["text_id", "author", "text"])

    def embedded(start: int) -> pa.Table:
        group = texts.slice(start, TEXTS_PER_GROUP)
        vectors = model.embed(model.tokenise(group["text"].to_pylist()))
        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        return group.drop_columns("text").append_column("vector", column)

    first = embedded(0)
    with pq.ParquetWriter(output, first.schema, use_dictionary=["author"]) as writer:
        writer.write_table(first)
        for start in range(TEXTS_PER_GROUP, len(texts), TEXTS_PER_GROUP):
            writer.write_table(embedded(start))
