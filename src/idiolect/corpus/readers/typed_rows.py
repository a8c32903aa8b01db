"""The rows of the tables whose cells have types: xlsx, Parquet and JSON. Each cell becomes text."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, islice
from typing import Any

import openpyxl
import pyarrow.parquet as pq
from openpyxl.utils.escape import unescape

from idiolect.corpus.readers.columns import Cells
from idiolect.corpus.readers.decoding import decode, well_formed
from idiolect.corpus.readers.limits import LONGEST_ARRAY, too_long
from idiolect.corpus.readers.members import Member
from idiolect.errors import IdiolectError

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
        flat |= {f"{key}.{inner}": own for inner, own in value.items()} if nested else {key: value}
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


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def json_rows(text: Iterable[str], where: str) -> Iterator[Cells | None]:
    """One record a line, or one array of them."""
    lines = (line for line in text if line.strip())
    first = next(lines, "")
    if not first.lstrip().startswith("["):
        return _keyed_rows(map(_parsed, chain([first], lines)))
    pieces, size = [first], 0
    for line in lines:
        pieces.append(line)
        if (size := size + len(line)) > LONGEST_ARRAY:
            raise too_long(where, LONGEST_ARRAY)
    if not isinstance(records := _parsed("".join(pieces)), list):
        raise IdiolectError(f"{where} is not valid JSON: it may be cut short.")
    return _keyed_rows(iter(records))
