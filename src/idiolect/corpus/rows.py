"""The rows of a CSV file, and the values of a JSON or Parquet file.

The dialect is the one that finds the header. DuckDB's sniffer and clevercsv take the apostrophes of
`'tis` and `dogs'` for quotation marks, and miss the real ones if one row is too short.
"""

import csv
import html
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import chain, dropwhile, islice
from typing import Any

import pyarrow.parquet as pq

from idiolect.corpus.archives import Member
from idiolect.corpus.columns import Cells
from idiolect.corpus.decoding import TextLines, decode, well_formed
from idiolect.corpus.limits import LONGEST_ARRAY, LONGEST_RECORD, joined, too_long
from idiolect.errors import IdiolectError

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
LINES_FOR_HEADER, LINES_FOR_QUOTING = 50, 2000
SPACED_HEADER = re.compile(r'"[^"]*" "')
BARE_CELL = re.compile(r"\bNA\b|(\d{4}-\d\d-\d\d \d\d:\d\d[\d:.]*)")
SPELT_OUT = re.compile(r"<U\+(?!00[0-7])([\dA-F]{4})>|<U\+(000[1-9A-F][\dA-F]{4})>")


def _header_line(lines: list[str], delimiter: str, is_header: Callable[[Cells], bool]) -> int:
    reader, start = csv.reader(lines[:LINES_FOR_HEADER], delimiter=delimiter), 0
    with suppress(csv.Error):
        for cells in reader:
            if is_header(cells):
                return start
            start = reader.line_num
    return LINES_FOR_HEADER


def _is_unquoted(lines: list[str]) -> bool:
    """Many programs write a TSV with no quoting, so that a quotation mark is just text."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if line.strip()]
    opened = [cell for cells in rows for cell in cells if cell.startswith('"')]
    return len({len(cells) for cells in rows}) == 1 and any(
        not cell[1:].endswith('"') or '"' in cell[1:-1].replace('""', "") for cell in opened
    )


def _as_standard_csv(lines: Iterable[str], escapes: bool = True) -> Iterator[str]:
    """R's `write.table` puts a backslash before a quotation mark, and a bare NA for no value.

    It leaves a time unquoted for all its space, and on Windows it spells out foreign letters.
    """
    within = 0  # a quoted cell
    for line in lines:
        pieces = (line.replace('\\"', '""') if escapes else line).split('"')
        pieces[within::2] = [BARE_CELL.sub(r'"\1"', piece) for piece in pieces[within::2]]
        within = (within + len(pieces) - 1) % 2
        yield SPELT_OUT.sub(
            lambda code: html.unescape(f"&#x{code[1] or code[2]};"), '"'.join(pieces)
        )


def _has_row_names(lines: list[str], delimiter: str) -> bool:
    """R's `write.table` gives them no heading, so that each row is a cell longer than the header.

    So is a row with a stray comma, but that is neither quoted nor numbered, and tabs do
    not stray into every row.
    """
    is_quoted = "".join(lines[:1]).startswith('"')
    quote = '"' if is_quoted else None
    reader = csv.reader(_as_standard_csv(lines), delimiter=delimiter, quotechar=quote)
    with suppress(csv.Error, ValueError):
        header, *rows = (row for row in islice(reader, LINES_FOR_HEADER) if "".join(row).strip())
        longer = [row for row in rows if len(row) == len(header) + 1]
        all_tabbed = delimiter == "\t" and len(longer) == len(rows) > 1
        names = {row[0] for row in longer if is_quoted or all_tabbed or row[0].isdecimal()}
        beyond = max(place + 1 for place, name in enumerate(header) if name)
        return len(rows) / 2 <= len(longer) == len(names) and any(row[beyond] for row in longer)
    return False


def _parsed(lines: Iterable[str], where: str, above: int, **dialect: object) -> Iterator[Cells]:
    reader = csv.reader(lines, strict=True, skipinitialspace=True, **dialect)  # type: ignore[arg-type]
    start = above + 1
    try:
        for cells in reader:
            breaks = above + reader.line_num - start
            tabs = "".join(cells).count("\t") if breaks and dialect["delimiter"] == "\t" else 0
            if tabs and tabs == breaks * (len(cells) - 1):
                raise csv.Error("a quotation mark swallows whole rows")
            yield cells
            start = above + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(where) from None
        raise IdiolectError(
            f"{where}, line {start}: {error}. A cell that holds a quotation mark has to be in "
            'quotation marks itself, with that one doubled: "she said ""no""".'
        ) from None


def delimited_rows(
    text: Iterable[str], where: str, is_header: Callable[[Cells], bool]
) -> tuple[Iterator[Cells], str]:
    """The rows, with each line above the header as one, and the name of their delimiter."""
    csv.field_size_limit(LONGEST_RECORD)
    rest = iter(text)
    lines = list(islice(rest, LINES_FOR_QUOTING))
    # Prose has spaces too, so they count only between the quoted names that R writes.
    marks = [mark for mark in DELIMITERS if mark != " " or SPACED_HEADER.match("".join(lines[:1]))]
    starts = {delimiter: _header_line(lines, delimiter, is_header) for delimiter in marks}
    sample = "".join(lines[:LINES_FOR_HEADER])
    delimiter = min(starts, key=lambda mark: (starts[mark], -sample.count(mark)))
    if (above := starts[delimiter]) == LINES_FOR_HEADER:
        first = next((line for line in lines if any(mark in line for mark in marks)), "")
        delimiter = max(marks, key=first.count)
    named_rows = _has_row_names(lines[above:], delimiter)
    body: Iterable[str] = chain(lines[above:], rest)
    escaped = re.search(rf'\\"[^"{delimiter}\r\n]', "".join(lines))
    header = "".join(lines[above : above + 1])
    from_r = header.startswith('"') and bool(named_rows or escaped or delimiter == " ")
    if from_r or header.startswith(f'""{delimiter}"'):  # as `write.csv` begins
        body = _as_standard_csv(body, escapes=from_r)
    unquoted = delimiter == "\t" and not from_r and _is_unquoted(lines[above:])
    quoting = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    rows = _parsed(body, where, above, delimiter=delimiter, quoting=quoting)
    if named_rows:
        rows = chain([["", *next(rows)]], rows)
    return chain((line.split(delimiter) for line in lines[:above]), rows), DELIMITERS[delimiter]


ROWS_PER_BATCH = 256
NEXT_VALUE = re.compile(r"\S")


def as_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        # A longer number has lost its last digits.
        return str(int(value)) if abs(value) < 2**53 else f"{value:.14E}"
    if isinstance(value, date):
        return value.isoformat()
    return decode(value) if isinstance(value, bytes) else well_formed(str(value))


def unless_damaged(
    items: Iterator[Any], where: str, fault: type[Exception] = Exception
) -> Iterator[Any]:
    try:
        yield from items
    except IdiolectError:
        raise
    except fault as error:  # their parsers raise a dozen kinds for a broken file
        raise IdiolectError(f"{where} is damaged, or is no table: {error!r}.") from None


def parquet_records(member: Member) -> Iterator[dict[str, Any]]:
    def records() -> Iterator[dict[str, Any]]:
        with member.seekable() as stream:
            # No Arrow thread may hold a Python file: see `frames.read_frame`.
            file = pq.ParquetFile(stream, pre_buffer=False)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            member.expansion.expect(sum(group.total_byte_size for group in groups))
            if not file.metadata.num_rows:  # an empty part of a partitioned table
                yield dict.fromkeys(file.schema_arrow.names)
            for batch in file.iter_batches(ROWS_PER_BATCH, use_threads=False):
                member.expansion.count(batch.nbytes)
                yield from batch.to_pylist()

    return unless_damaged(records(), member.path)


def json_lines_of(member: Member, encoding: str | None) -> TextLines:
    """A whole file may be one line."""
    return TextLines(member.stream, member.head, member.path, encoding, longest=LONGEST_ARRAY)


def _json_value(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def whole_values(lines: Iterable[str], where: str) -> Iterator[Any]:
    text, decoder, end = joined(lines, where, LONGEST_ARRAY), json.JSONDecoder(strict=False), 0
    while start := NEXT_VALUE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise IdiolectError(f"{where} is not valid JSON, or is cut short: {cause}.") from None
        yield value


def json_values(text: TextLines) -> Iterator[Any]:
    """One value a line, with None for a line that is none, or values that span lines."""
    lines = (line for line in text if line.strip())
    first = list(islice(lines, LINES_FOR_HEADER))
    start = list(dropwhile(lambda line: line.lstrip().startswith(("#", "//", "```")), first))
    opens = "".join(start[:1]).lstrip()[:1]
    by_line = any(line.startswith("{") and _json_value(line) for line in start[:5])
    if opens == "[" or (opens == "{" and not by_line):
        unfenced = (line for line in chain(start, lines) if not line.startswith("```"))
        return whole_values(unfenced, text.where)
    return map(_json_value, chain(first, lines))
