"""The rows of a CSV file, a workbook, a Parquet file or a JSON file. Each cell becomes text."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import chain, islice
from typing import Any

import openpyxl
import pyarrow.parquet as pq
from openpyxl.utils.escape import unescape

from idiolect.corpus.archives import Member
from idiolect.corpus.columns import Cells
from idiolect.corpus.decoding import decode, well_formed
from idiolect.corpus.limits import LONGEST_ARRAY, LONGEST_RECORD, too_long
from idiolect.errors import IdiolectError

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
LINES_FOR_HEADER, LINES_FOR_QUOTING = 50, 2000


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


def _parsed(lines: Iterable[str], where: str, above: int, **dialect: object) -> Iterator[Cells]:
    reader = csv.reader(lines, strict=True, skipinitialspace=True, **dialect)  # type: ignore[arg-type]
    start = above + 1
    try:
        for cells in reader:
            joined = above + reader.line_num - start
            tabs = "".join(cells).count("\t") if joined and dialect["delimiter"] == "\t" else 0
            if tabs and tabs == joined * (len(cells) - 1):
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
    starts = {delimiter: _header_line(lines, delimiter, is_header) for delimiter in DELIMITERS}
    sample = "".join(lines[:LINES_FOR_HEADER])
    delimiter = min(starts, key=lambda mark: (starts[mark], -sample.count(mark)))
    if (above := starts[delimiter]) == LINES_FOR_HEADER:
        first = next((line for line in lines if any(mark in line for mark in DELIMITERS)), "")
        delimiter = max(DELIMITERS, key=first.count)
    unquoted = delimiter == "\t" and _is_unquoted(lines[above:])
    quoting = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    rows = _parsed(chain(lines[above:], rest), where, above, delimiter=delimiter, quoting=quoting)
    return chain((line.split(delimiter) for line in lines[:above]), rows), DELIMITERS[delimiter]


RECORDS_FOR_KEYS, ROWS_PER_BATCH = 2000, 256


def as_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    return decode(value) if isinstance(value, bytes) else well_formed(str(value))


def _shown(cell: Any) -> str:
    text = as_text(cell.value)
    if cell.data_type == "n" and text and re.fullmatch("0+", cell.number_format or ""):
        return text.zfill(len(cell.number_format))  # 7, shown as 007
    return well_formed(unescape(text))


def _unless_damaged(items: Iterator[Any], where: str) -> Iterator[Any]:
    try:
        yield from items
    except IdiolectError:
        raise
    except Exception as error:  # their parsers raise a dozen kinds for a broken file
        raise IdiolectError(f"{where} is damaged, or is no table: {error!r}.") from None


def workbook_sheets(member: Member) -> Iterator[tuple[str, Iterator[Cells]]]:
    def rows(sheet: Any) -> Iterator[Cells]:
        sheet.reset_dimensions()  # some programs record a wrong size
        yield from ([*map(_shown, row)] for row in sheet.iter_rows())

    def sheets() -> Iterator[tuple[str, Iterator[Cells]]]:
        for sheet in openpyxl.load_workbook(member.stream, True, data_only=True).worksheets:
            yield sheet.title, _unless_damaged(rows(sheet), member.path)

    return _unless_damaged(sheets(), member.path)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """`{"user": {"name": ...}}` gives the column `user.name`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        nested = isinstance(value, dict)
        flat |= (
            {f"{key}.{inner}": cell for inner, cell in value.items()} if nested else {key: value}
        )
    return flat


def _keyed_rows(records: Iterator[Any]) -> Iterator[Cells | None]:
    """The keys as a header, then the values. None stands for what is not a record."""
    flat = (_flat(record) if isinstance(record, dict) else None for record in records)
    first = list(islice(flat, RECORDS_FOR_KEYS))
    keys = list(dict.fromkeys(key for record in first for key in record or ()))
    yield [*map(as_text, keys)]
    for record in chain(first, flat):
        yield [as_text(record.get(key)) for key in keys] if record else None


def parquet_rows(member: Member) -> Iterator[Cells | None]:
    def records() -> Iterator[dict[str, Any]]:
        with member.seekable() as stream:
            file = pq.ParquetFile(stream)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            member.expansion.expect(sum(group.total_byte_size for group in groups))
            for batch in file.iter_batches(ROWS_PER_BATCH):
                member.expansion.count(batch.nbytes)
                yield from batch.to_pylist()

    return _keyed_rows(_unless_damaged(records(), member.path))


def _json_value(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def json_rows(text: Iterable[str], where: str) -> Iterator[Cells | None]:
    """One record a line, or one array of them."""
    lines = (line for line in text if line.strip())
    first = next(lines, "")
    if not first.lstrip().startswith("["):
        return _keyed_rows(map(_json_value, chain([first], lines)))
    pieces, size = [first], 0
    for line in lines:
        pieces.append(line)
        if (size := size + len(line)) > LONGEST_ARRAY:
            raise too_long(where, LONGEST_ARRAY)
    if not isinstance(records := _json_value("".join(pieces)), list):
        raise IdiolectError(f"{where} is not valid JSON: it may be cut short.")
    return _keyed_rows(iter(records))
