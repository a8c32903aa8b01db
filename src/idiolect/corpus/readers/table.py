"""A table with one text a row."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import polars as pl

from idiolect.corpus import steps
from idiolect.corpus.readers.dates import infer_order, parse_time
from idiolect.corpus.readers.members import Members
from idiolect.corpus.readers.records import frames_of
from idiolect.corpus.readers.tables import Columns, tables_in
from idiolect.errors import IdiolectError

MOST_MISFITS = 0.2  # of a table's rows; more, and the rows that do fit cannot be trusted


def _records(
    members: Members, columns: Columns, encoding: str | None, date_order: str | None
) -> Iterator[dict[str, Any]]:
    @cache
    def order() -> str:
        again = tables_in(Members(members.sources, members.include), columns, encoding)
        found = date_order or infer_order(
            row[table.fields["time"]]
            for table in again
            if "time" in table.fields
            for row in filter(None, table.rows)
        )
        members.remark(f"dates have the {'day' if found == 'dmy' else 'month'} first")
        return found

    for table in tables_in(members, columns, encoding):
        chosen = (f"{field} from {table.keys[place]}" for field, place in table.fields.items())
        members.remark(", ".join(chosen))
        rows = misfits = 0
        for row in table.rows:
            rows, misfits = rows + 1, misfits + (row is None)
            if row is None:
                yield {"dropped": steps.UNREADABLE}
                continue
            record = {field: row[place] or None for field, place in table.fields.items()}
            yield record | {"time": parse_time(record.get("time") or "", order, table.where)}
        if misfits > max(1, MOST_MISFITS * rows):
            raise IdiolectError(
                f"{misfits} of the {rows} rows of {table.where} do not fit its header. A text "
                "with a delimiter or a line break has to be in quotation marks; JSON needs one "
                "record a line."
            )


def read(
    members: Members, columns: Columns, encoding: str | None = None, date_order: str | None = None
) -> Iterator[pl.DataFrame]:
    return frames_of(_records(members, columns, encoding, date_order))
