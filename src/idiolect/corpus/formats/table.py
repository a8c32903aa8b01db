"""A table with one text a row, whatever it was saved as."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.columns import Cells, Columns, choose_columns, column_key, is_header, no_header
from idiolect.corpus.dates import infer_order, parse_time
from idiolect.corpus.decoding import TextLines
from idiolect.corpus.funnel import UNREADABLE
from idiolect.corpus.limits import LONGEST_RECORD, too_long
from idiolect.corpus.markup import strip_html
from idiolect.corpus.records import frames_of
from idiolect.corpus.rows import (
    LINES_FOR_HEADER,
    delimited_rows,
    json_rows,
    parquet_rows,
    workbook_sheets,
)
from idiolect.errors import IdiolectError, nearest

TABLE_NAME = re.compile(r".*\.(csv|tsv|tab|xlsx|xlsm|parquet|jsonl?|ndjson)", re.I)
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
Rows = Iterator[Cells | None]


@dataclass(frozen=True)
class Table:
    where: str
    keys: Cells
    fields: dict[str, int]  # the position of the author, the text and what else it has
    rows: Rows  # None stands for a row that does not fit the header


def _container(member: Member) -> str:
    if member.head.startswith(b"PAR1"):
        return "Parquet"
    if member.head.startswith((b"PK\x03\x04", OLD_EXCEL)):
        return "xlsx"
    return "JSON" if re.match(r'\s*(\[\s*)?\{\s*"', member.opening) else "delimited"


def recognise(member: Member) -> bool:
    return bool(TABLE_NAME.fullmatch(member.name)) or _container(member) in ("Parquet", "JSON")


def _sheets(
    member: Member, members: Members, columns: Columns, encoding: str | None
) -> Iterator[tuple[str, Rows, bool]]:
    """Each with whether its rows leave out their last empty cells."""
    kind, lines = _container(member), TextLines(member.stream, member.head, member.path, encoding)
    if member.head.startswith(OLD_EXCEL):
        raise IdiolectError(f"{member.path} is an old or locked Office file. Save it as .xlsx.")
    if kind == "xlsx":
        for title, sheet in workbook_sheets(member):
            yield f"{member.path} (sheet {title})", sheet, True
    elif kind == "Parquet":
        yield member.path, parquet_rows(member), False
    elif kind == "JSON":
        yield member.path, json_rows(lines, member.path), False
    else:
        rows, delimiter = delimited_rows(lines, member.path, partial(is_header, columns=columns))
        yield member.path, rows, False
        kind = f"text separated by {delimiter}"
    members.remark(
        f"read as {kind}" + ("" if kind in ("xlsx", "Parquet") else f", {lines.encoding}")
    )


def _fitted(rows: Rows, header: Cells, ragged: bool, where: str) -> Rows:
    width, stripped = len(header), [cell.strip() for cell in header]
    needed = 0 if ragged else max(place + 1 for place, name in enumerate(stripped) if name)
    for row in rows:
        cells = [cell.strip() for cell in row or ()]
        if max(map(len, cells), default=0) > LONGEST_RECORD:
            raise too_long(where)
        if row is None or any(cells):
            fits = row and len(cells) >= needed and (ragged or not any(cells[width:]))
            yield (cells + [""] * width)[:width] if fits and cells != stripped else None


def tables_in(members: Members, columns: Columns, encoding: str | None) -> Iterator[Table]:
    """A file or sheet without the columns is an error if it has a table's name, or is alone."""
    found, problem = False, None
    for member in members:
        has_table, lacking = False, None
        named = TABLE_NAME.fullmatch(member.name) or not member.path.count("/")
        if not named and member.is_binary:
            members.pass_over(member)
            continue
        for where, rows, ragged in _sheets(member, members, columns, encoding):
            above: list[Cells] = []
            for cells in islice(rows, LINES_FOR_HEADER):
                if cells and is_header(cells, columns):
                    keys, has_table = [*map(column_key, cells)], True
                    if titles := sum(bool("".join(row).strip()) for row in above):
                        members.remark(f"passed over {titles} rows above the header")
                    fields = choose_columns(keys, columns, where)
                    yield Table(where, keys, fields, _fitted(rows, cells, ragged, where))
                    break
                above.append(cells or [])
            else:
                lacking = lacking or no_header(above, columns, where)
                members.passed_over.add(where)
        if lacking and named and not has_table:
            raise lacking
        found, problem = found or has_table, problem or lacking
    if problem and not found:
        raise problem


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
                yield {"dropped": UNREADABLE}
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


def clean(records: pl.DataFrame) -> pl.Series:
    """The texts may come from the web, or be tweets. A retweet is someone else's writing."""
    return strip_html(records["text"].str.replace(r"(?s)(?:^|\s)RT @\w+:.*", ""))


def attributes(
    members: Members,
    wanted: str | None,
    columns: Columns,
    encoding: str | None = None,
    date_order: str | None = None,
) -> Iterator[tuple[str, str, str]]:
    """Every column that holds none of the fields."""
    for table in tables_in(members, columns, encoding):
        if wanted and wanted not in table.keys:
            hint = nearest(wanted, table.keys)
            raise IdiolectError(f"{table.where} has no column '{wanted}' to probe. {hint}")
        others = [
            (place, key)
            for place, key in enumerate(table.keys)
            if (key == wanted if wanted else key and place not in table.fields.values())
        ]
        for row in filter(None, table.rows):
            yield from ((key, row[table.fields["author"]], row[place]) for place, key in others)
