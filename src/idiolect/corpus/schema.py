"""The corpus table and the pair table: their columns, and how they are written and read."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

CORPUS = pa.schema(
    [
        ("text_id", pa.int64()),
        ("author", pa.string()),
        ("domain", pa.string()),
        ("time", pa.timestamp("ms")),
        ("document", pa.string()),
        ("thread", pa.string()),
        ("item", pa.string()),
        ("text", pa.string()),
    ]
)
PAIRS = pa.schema(
    [
        ("a", pa.int64()),
        ("b", pa.int64()),
        ("same_author", pa.bool_()),
        ("same_domain", pa.bool_()),
        ("split", pa.string()),
        ("author_a", pa.string()),
        ("author_b", pa.string()),
    ]
)
CELLS = {
    "same_author_same_domain": (True, True),
    "same_author_other_domain": (True, False),
    "other_author_same_domain": (False, True),
    "other_author_other_domain": (False, False),
}
SPLITS = ("train", "dev", "test")


def read_texts(corpus: Path, text_ids: Iterable[int]) -> dict[int, str]:
    wanted = set(text_ids)
    texts: dict[int, str] = {}
    for batch in pq.ParquetFile(corpus).iter_batches(columns=["text_id", "text"]):
        ids, column = batch["text_id"].to_pylist(), batch["text"]
        texts |= {id_: column[row].as_py() for row, id_ in enumerate(ids) if id_ in wanted}
    return texts


def read_test_texts(corpus: Path, splits: Path, columns: list[str]) -> pa.Table:
    """The rows of the test authors, whom no model was trained or stopped on."""
    authors = pq.read_table(splits, filters=[("split", "==", "test")])["author"].to_pylist()
    return pq.read_table(corpus, columns=columns, filters=[("author", "in", authors)])


ROWS_PER_GROUP = 100_000


def write_tables(tables: Iterable[pa.Table], output: Path, schema: pa.Schema) -> None:
    # Dictionaries and statistics of texts cost a third of the time, and save nothing.
    options = {"use_dictionary": ["domain"], "write_statistics": ["text_id"]}
    with (
        pq.ParquetWriter(output, schema, compression="zstd", **options) as writer,
        ThreadPoolExecutor(1) as thread,
    ):
        writing = thread.submit(lambda: None)
        for table in filter(len, tables):
            writing.result()
            writing = thread.submit(writer.write_table, table, ROWS_PER_GROUP)
        writing.result()
