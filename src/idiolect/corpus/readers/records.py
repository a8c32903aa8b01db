"""What every reader yields: frames of records, one row each, usable or not."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import polars as pl

RECORDS: dict[str, Any] = {
    "author": pl.String,
    "domain": pl.String,
    "time": pl.Datetime("ms"),
    "document": pl.String,
    "thread": pl.String,
    "item": pl.String,
    "text": pl.String,
    "author_name": pl.String,  # what the author may sign with
    "dropped": pl.String,  # the funnel step that dropped the record, if one did
}
ROWS_PER_FRAME = 20_000


def conform(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in RECORDS.items()
    )


def frames_of(rows: Iterable[Mapping[str, Any]]) -> Iterator[pl.DataFrame]:
    remaining = iter(rows)
    while batch := list(islice(remaining, ROWS_PER_FRAME)):
        yield pl.from_dicts(batch, schema=RECORDS)


def from_unix_time(written: pl.Expr) -> pl.Expr:
    """Dumps write seconds or milliseconds, as integers, decimals or strings."""
    number = written.cast(pl.Float64, strict=False)
    milliseconds = (
        pl.when(number.abs() < 1e10)  # as milliseconds, this would be early 1970
        .then(number * 1000)
        .when(number.abs() < 1e13)
        .then(number)
    )
    return milliseconds.round().cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))
