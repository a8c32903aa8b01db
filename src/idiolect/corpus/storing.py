"""Writing a large Parquet file in one thread while another makes its next part."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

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
