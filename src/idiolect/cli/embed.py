"""`idiolect embed`."""

from argparse import Namespace
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.api import Model
from idiolect.cli.inputs import opened
from idiolect.cli.output import show
from idiolect.errors import IdiolectError
from idiolect.evidence.comparing import TEXTS_PER_CALL
from idiolect.files import atomically
from idiolect.progress import progress


def execute(given: Namespace) -> None:
    if given.output.suffix.lower() != ".parquet":
        raise IdiolectError(f"The vectors are written as Parquet: name {given.output} *.parquet.")
    if given.output.resolve() == given.corpus.resolve():
        raise IdiolectError(f"{given.output} is the corpus. Choose another file to write.")
    model = Model(given.model)
    width = model.embed([]).shape[1]

    def embedded(batch: pa.RecordBatch) -> pa.RecordBatch:
        vectors = model.embed(batch["text"].to_pylist()).ravel()
        column = pa.FixedSizeListArray.from_arrays(vectors, width)
        return batch.drop_columns(["text", "thread", "item"]).append_column("vector", column)

    with opened(given.corpus, given) as own, atomically(given.output) as partial:
        own.funnel.require_authors(1, "to embed")
        file = pq.ParquetFile(own.cleaned)
        texts, batches = file.metadata.num_rows, map(embedded, file.iter_batches(TEXTS_PER_CALL))
        with progress("Writing", "texts", texts) as counter:
            first = next(batches)
            with pq.ParquetWriter(partial, first.schema, use_dictionary=["author"]) as writer:
                for batch in chain([first], batches):
                    writer.write_batch(batch)
                    counter.update(len(batch))
    result = {"file": str(given.output), "texts": texts, "width": width, "dropped": own.dropped}
    show(result, [f"Wrote {texts:,} vectors of {width} numbers to {given.output}"], given.json)
