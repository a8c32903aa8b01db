"""The tables in a source, whatever they were saved as, each from its header on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice

from idiolect.corpus.readers import typed_rows
from idiolect.corpus.readers.columns import Cells, choose_columns, column_key, is_header, no_header
from idiolect.corpus.readers.decoding import TextLines, unicode_of
from idiolect.corpus.readers.delimited import LINES_FOR_HEADER, delimited_rows
from idiolect.corpus.readers.limits import LONGEST_RECORD, too_long
from idiolect.corpus.readers.members import Member, Members
from idiolect.errors import IdiolectError

TABLE_NAME = re.compile(r".*\.(csv|tsv|tab|xlsx|xlsm|parquet|jsonl?|ndjson)", re.I)
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
COMMENTS = re.compile(r"\A(?:\s*(?:#|//|```).*\n)+(?=\s*\{)")  # or a code fence, above JSON Lines
Columns = Mapping[str, str | None]
Rows = Iterator[Cells | None]


@dataclass(frozen=True)
class Table:
    where: str
    keys: Cells
    fields: dict[str, int]  # the position of the author, the text and what else it has
    rows: Rows  # None stands for a row that does not fit the header


def opening_text(head: bytes) -> str:
    """What a format is told by. The readers count the comments left out here as unreadable."""
    return COMMENTS.sub("", head.decode(unicode_of(head) or "utf-8", "replace"))


def kind_of(head: bytes) -> str:
    if head.startswith(b"PAR1"):
        return "Parquet"
    if head.startswith((b"PK\x03\x04", OLD_EXCEL)):
        return "xlsx"
    return "JSON" if re.match(r'\s*(\[\s*)?\{\s*"', opening_text(head)) else "delimited"


def _sheets(
    member: Member, members: Members, columns: Columns, encoding: str | None
) -> Iterator[tuple[str, Rows, bool]]:
    """Each with whether its rows leave out their last empty cells."""
    kind, lines = kind_of(member.head), TextLines(member.stream, member.head, member.path, encoding)
    if member.head.startswith(OLD_EXCEL):
        raise IdiolectError(f"{member.path} is an old or locked Office file. Save it as .xlsx.")
    if kind == "xlsx":
        for title, own in typed_rows.workbook_sheets(member):
            yield f"{member.path} (sheet {title})", own, True
    elif kind == "Parquet":
        yield member.path, typed_rows.parquet_rows(member), False
    elif kind == "JSON":
        yield member.path, typed_rows.json_rows(lines, member.path), False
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
        own, lacking = False, None
        named = TABLE_NAME.fullmatch(member.name) or not member.path.count("/")
        if not named and b"\0" in member.head and not unicode_of(member.head):
            members.pass_over(member)
            continue
        for where, rows, ragged in _sheets(member, members, columns, encoding):
            above: list[Cells] = []
            for cells in islice(rows, LINES_FOR_HEADER):
                if cells and is_header(cells, columns):
                    keys, own = [*map(column_key, cells)], True
                    if titles := sum(bool("".join(row).strip()) for row in above):
                        members.remark(f"passed over {titles} rows above the header")
                    fields = choose_columns(keys, columns, where)
                    yield Table(where, keys, fields, _fitted(rows, cells, ragged, where))
                    break
                above.append(cells or [])
            else:
                lacking = lacking or no_header(above, columns, where)
                members.passed_over.add(where)
        if lacking and named and not own:
            raise lacking
        found, problem = found or own, problem or lacking
    if problem and not found:
        raise problem
