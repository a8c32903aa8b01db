"""A table with one text a row."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import polars as pl

from idiolect.corpus import steps
from idiolect.corpus.readers.delimited import column_key, delimited_rows
from idiolect.corpus.readers.members import Members
from idiolect.corpus.readers.records import frames_of
from idiolect.errors import IdiolectError

if TYPE_CHECKING:
    from idiolect.settings import Columns

TWITTER_TIME = "%a %b %d %H:%M:%S %z %Y"


def _time(written: str) -> datetime:
    for parse in (datetime.fromisoformat, lambda text: datetime.strptime(text, TWITTER_TIME)):
        with suppress(ValueError, OverflowError):
            time = parse(written)
            return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    raise IdiolectError(
        f"The time {written!r} is neither ISO 8601 nor Twitter's. Rewrite the column as "
        "2021-11-07 14:30, or leave `columns.time` unset."
    )


def _records(members: Members, columns: Columns) -> Iterator[dict[str, Any]]:
    keys = {field: column_key(str(name)) for field, name in columns.items() if name}
    for row in delimited_rows(members, list(keys.values())):
        if row is None:
            yield {"dropped": steps.UNREADABLE}
            continue
        record: dict[str, Any] = {field: row[key].strip() or None for field, key in keys.items()}
        yield record | {"time": record.get("time") and _time(record["time"])}


def read(members: Members, columns: Columns) -> Iterator[pl.DataFrame]:
    return frames_of(_records(members, columns))
