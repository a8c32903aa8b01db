"""An empty Parquet file that says why it is empty, so that later jobs can pass the reason on."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.errors import Unsupported

KEY = b"unsupported"
NO_ROWS = pa.schema({"nothing": pa.null()})


def write_unsupported(path: Path, reason: Unsupported, schema: pa.Schema = NO_ROWS) -> None:
    pq.write_table(schema.with_metadata({KEY: str(reason)}).empty_table(), path)


def require_supported(path: Path) -> None:
    if reason := (pq.read_schema(path).metadata or {}).get(KEY):
        raise Unsupported(reason.decode())
