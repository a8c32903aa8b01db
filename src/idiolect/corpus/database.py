"""DuckDB, for the steps that look across a whole corpus. It spills to disk when memory is short."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree

import duckdb

# Copies are equal but for case and spacing.
SAME_CONTENT = "hash(replace(replace(replace(lower(text), ' ', ''), chr(10), ''), chr(9), ''))"


def lot(seed: int, *columns: str) -> str:
    """A random order, in SQL. By md5, as DuckDB's own hash may change between versions."""
    return f"md5_number(concat_ws('|', {seed:d}, {', '.join(columns)})), {columns[-1]}"


@dataclass(frozen=True)
class Limits:
    threads: int = 2
    memory_mb: int = 4000


@contextmanager
def workspace(output: Path, limits: Limits) -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    """A database and a scratch folder beside `output`, where there is room for a corpus."""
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
            database.execute("SET enable_progress_bar = false")
            yield database, scratch
    finally:
        rmtree(scratch, ignore_errors=True)
