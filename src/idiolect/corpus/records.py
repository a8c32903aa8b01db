"""What every format's reader yields: frames of records, one row each, usable or not."""

import ast
import codecs
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from idiolect.corpus.archives import Member
from idiolect.corpus.decoding import decode, well_formed
from idiolect.corpus.funnel import UNREADABLE
from idiolect.corpus.limits import LONGEST_ARRAY, bounded_lines, read_at_most

RECORDS: dict[str, Any] = {
    "author": pl.String,
    "domain": pl.String,
    "time": pl.Datetime("ms"),
    "document": pl.String,
    "thread": pl.String,
    "item": pl.String,
    "text": pl.String,
    "author_id": pl.String,  # if the source has one that is more stable than the name
    "markup": pl.String,  # for a format whose texts come in several
    "author_name": pl.String,  # what the author may sign with
    "dropped": pl.String,  # the funnel step that dropped the record, if one did
}
ROWS_PER_FRAME = 20_000


def conform(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in RECORDS.items()
    )


def is_blank(column: str) -> pl.Expr:
    return ~pl.col(column).str.contains(r"\S").fill_null(False)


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


BLOCK_BYTES = 1 << 24


def _blocks(member: Member) -> Iterator[bytes]:
    stream, rest = member.stream, partial(read_at_most, member.stream, member.path, LONGEST_ARRAY)
    block = stream.read(BLOCK_BYTES)
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        block = decode(block + rest()).encode()
    block = block.removeprefix(codecs.BOM_UTF8)
    if block.lstrip().startswith(b"["):  # one array, as older ConvoKit corpora have
        block += rest()
        with suppress(ValueError, RecursionError):
            block = "\n".join(map(json.dumps, json.loads(decode(block)))).encode()
    while block:
        yield block + next(bounded_lines(stream, member.path), b"")
        block = stream.read(BLOCK_BYTES)


def _parse_line(line: bytes) -> object:
    text = decode(line).strip("\0 \t\r")
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    # Amazon's 2014 files hold Python literals.
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    return None


def _pick(record: object, schema: Mapping[str, Any]) -> dict[str, Any]:
    picked: dict[str, Any] = {}
    for name, kind in schema.items():
        value = record.get(name) if isinstance(record, dict) else None
        if isinstance(kind, pl.Struct):
            picked[name] = _pick(value, kind.to_schema())
        else:
            picked[name] = None if value is None else well_formed(str(value))
    return picked


def _parse_block(block: bytes, schema: Mapping[str, Any]) -> pl.DataFrame:
    with suppress(pl.exceptions.PolarsError):
        # Polars reads half a surrogate pair as NUL, and passes over what follows an object.
        frame = pl.read_ndjson(block, schema=dict(schema))
        lines = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")) + (
            not block.endswith(b"\n")
        )
        strings = pl.col(pl.String).str.contains("\0", literal=True).any()
        if frame.height == lines and not frame.select(pl.any_horizontal(strings)).item():
            return frame.with_columns(dropped=pl.lit(None, pl.String))
    records = [_parse_line(line) for line in block.splitlines() if line.strip()]
    rows = [
        _pick(record, schema) | {"dropped": None if isinstance(record, dict) else UNREADABLE}
        for record in records
    ]
    return pl.DataFrame(rows, schema={**schema, "dropped": pl.String})


def read_json_lines(
    member: Member, fields: Sequence[str], nested: Mapping[str, Sequence[str]] | None = None
) -> Iterator[pl.DataFrame]:
    """The named fields as strings, and `dropped` set on each line that is not a record."""
    schema: dict[str, Any] = dict.fromkeys(fields, pl.String)
    for name, inner in (nested or {}).items():
        schema[name] = pl.Struct(dict.fromkeys(inner, pl.String))
    for block in _blocks(member):
        yield _parse_block(block, schema)
