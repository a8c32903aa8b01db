"""DuckDB, for the steps that look across a whole corpus. It spills to disk when memory is short."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LOWER, SPACING = bytes(range(256)).lower(), b" \n\t"


def content_keys(texts: pa.Array) -> pa.Array:
    """Equal for texts that differ only in case and spacing; not the same in another process.

    SQL's own `lower` and `replace` take several times as long.
    """
    keys = [
        hash((raw if raw.isascii() else raw.decode().casefold().encode()).translate(LOWER, SPACING))
        for raw in texts.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    ]
    return pa.array(keys, pa.int64())


def lot(seed: int, *columns: str) -> str:
    """A random order, in SQL. By md5, as DuckDB's own hash may change between versions."""
    return f"md5_number(concat_ws('|', {seed:d}, {', '.join(columns)})), {columns[-1]}"


@dataclass(frozen=True)
class Limits:
    threads: int = 2
    memory_mb: int = 4000


@contextmanager
def workspace(output: Path, limits: Limits) -> Iterator[tuple[DuckDBPyConnection, Path]]:
    """A database and a scratch folder beside `output`, where there is room for a corpus."""
    import duckdb  # here, as a command that reads no corpus need not wait for it
    from duckdb.func import ARROW
    from duckdb.sqltypes import BIGINT, VARCHAR

    scratch = output.with_name(f"{output.name}.scratch")
    rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    config = {
        "threads": str(limits.threads),
        "memory_limit": f"{limits.memory_mb * 6 // 10}MB",  # it counts only its own buffers
        "temp_directory": str(scratch / "spill"),
    }
    try:
        with duckdb.connect(config={**config}) as database:
            database.execute("PRAGMA disable_progress_bar")  # `SET` fails in a notebook
            database.create_function("content", content_keys, [VARCHAR], BIGINT, type=ARROW)
            yield database, scratch
    finally:
        rmtree(scratch, ignore_errors=True)
