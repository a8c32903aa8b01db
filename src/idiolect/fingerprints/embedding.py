"""Embedding every text behind the fingerprints, whole, streamed to disk."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.corpus.unsupported import write_unsupported
from idiolect.errors import Unsupported
from idiolect.fingerprints.documents import TEXTS_PER_BATCH
from idiolect.models.hardware import Hardware
from idiolect.models.scoring import load_model
from idiolect.progress import progress

COLUMNS = ["text", "nameless"]
VECTOR = pa.list_(pa.float16())


def embed_writing(folder: Path, texts: Path, output: Path, hardware: Hardware) -> None:
    """A text's vector is the sum of its windows' unit vectors. Rows match those of `texts`."""
    try:
        model, source = load_model(folder, hardware), pq.ParquetFile(texts)
    except Unsupported as reason:
        write_unsupported(output, reason)
        return

    def embedded(column: pa.Array) -> pa.Array:
        present = column.is_valid().to_numpy(zero_copy_only=False)
        if not present.any():
            return pa.nulls(len(column), VECTOR)
        vectors = model.embed_whole(column.drop_null().to_pylist()).astype(np.float16)
        starts = np.cumsum([0, *present * vectors.shape[1]], dtype=np.int32)
        return pa.ListArray.from_arrays(starts, vectors.ravel(), VECTOR, mask=pa.array(~present))

    schema = pa.schema(dict.fromkeys(COLUMNS, VECTOR))
    with (
        pq.ParquetWriter(output, schema, use_dictionary=False) as writer,
        progress("Embedding", "texts", source.metadata.num_rows) as counter,
    ):
        for batch in source.iter_batches(TEXTS_PER_BATCH, columns=COLUMNS):
            writer.write_table(pa.table([embedded(batch[name]) for name in COLUMNS], schema=schema))
            counter.update(len(batch))
