"""The commands that embed a whole corpus: `embed` and `profile`."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.api import Model
from idiolect.cli.output import aligned, show
from idiolect.corpus.authors import find_author
from idiolect.errors import IdiolectError
from idiolect.evaluation.sides import TEXTS_PER_CALL, text_vectors
from idiolect.files import atomically
from idiolect.forensic.profiles import profiles
from idiolect.frames import read_frame
from idiolect.progress import progress
from idiolect.text.datasets import LabelledPairs, equal_error_threshold, row_products, unit_rows
from idiolect.workflow.opening import opened

MEASURES = ("distinctiveness", "consistency")


def embed(given: Namespace) -> None:
    if given.output.suffix.lower() != ".parquet":
        raise IdiolectError(f"The vectors are written as Parquet: name {given.output} *.parquet.")
    model = Model(given.model, **dict(given.set))

    def embedded(batch: pa.RecordBatch) -> pa.RecordBatch:
        vectors = unit_rows(
            text_vectors(embedder, model.prepared(batch["text"].to_pylist()))
        ).ravel()
        column = pa.FixedSizeListArray.from_arrays(vectors, width)
        return batch.drop_columns(["text", "thread", "item"]).append_column("vector", column)

    with opened(given.corpus, vars(given)) as corpus, atomically(given.output) as partial:
        corpus.funnel.require_authors(1, "to embed")
        file = pq.ParquetFile(corpus.cleaned)
        whole = (
            model.prepared(file.read(["text"])["text"].to_pylist()) if model.is_untrained else []
        )
        embedder = model.embedder(whole)
        width = text_vectors(embedder, [""]).shape[1]
        texts, batches = file.metadata.num_rows, map(embedded, file.iter_batches(TEXTS_PER_CALL))
        with progress("Writing", "texts", texts) as counter:
            first = next(batches)
            with pq.ParquetWriter(partial, first.schema, use_dictionary=["author"]) as writer:
                for batch in chain([first], batches):
                    writer.write_batch(batch)
                    counter.update(len(batch))
    result = {"file": str(given.output), "texts": texts, "width": width, "dropped": corpus.dropped}
    show(result, [f"Wrote {texts:,} vectors of {width} numbers to {given.output}"], given.json)


def _percentile(found: dict[str, Any], measure: str) -> str:
    value = found[f"{measure}_percentile"]
    return "unknown" if value is None else f"{value:.0f}"


def _in_full(found: dict[str, Any], authors: int) -> Iterator[str]:
    yield f"{found['author']}: {found['texts']:,} texts, among {authors:,} authors"
    yield from (f"{name.capitalize()}: percentile {_percentile(found, name)}" for name in MEASURES)
    if drift := found["drift"]:
        yield (
            "Drift: early and late texts have a cosine of {early_against_late:.3f}, and random "
            "halves {random_halves:.3f}".format(**drift)
        )
        years = [
            (row["year"], row["texts"], f"{row['like_first_year']:.3f}") for row in drift["years"]
        ]
        yield from aligned([("year", "texts", "cosine to the first"), *years]) if years[1:] else []
    else:
        yield "Drift: too few dated texts"
    yield "Nearest styles:"
    yield from aligned([(row["author"], f"{row['cosine']:.3f}") for row in found["nearest"]])


def profile(given: Namespace) -> None:
    model = Model(given.model, **dict(given.set))
    with opened(given.corpus, vars(given)) as corpus:
        corpus.funnel.require_authors(2, "to compare authors")
        texts = read_frame(corpus.cleaned, columns=["text_id", "author", "time", "text"])
    author = None if given.author is None else find_author(given.author, set(texts["author"]))
    written, threshold = texts["text"].tolist(), model.description.threshold
    if model.is_untrained:
        written = model.prepared(written)
    vectors = text_vectors(model.embedder(written), written)
    if model.is_untrained:  # it has no threshold but what this corpus gives
        pairs = LabelledPairs.drawn_from(written, texts["author"].tolist(), 0)
        threshold = equal_error_threshold(pairs.same_author, row_products(vectors, pairs.rows))
    found = profiles(texts, vectors, threshold)
    if author is not None:
        show(found[author], _in_full(found[author], len(found)), given.json)
        return
    rows = [
        (name, one["texts"], *(_percentile(one, m) for m in MEASURES), one["nearest"][0]["author"])
        for name, one in found.items()
    ]
    heading = ("author", "texts", *(f"{measure} percentile" for measure in MEASURES), "nearest")
    show([*found.values()], aligned([heading, *rows]), given.json)
