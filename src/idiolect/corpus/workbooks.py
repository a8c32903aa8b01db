"""The rows of Excel's and OpenDocument's workbooks. Each cell becomes text.

calamine reads an id that is shown as 007 as 7, a formula with no saved value as an empty cell, and
none of an OpenDocument's merged cells.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import openpyxl
import xlrd
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from idiolect.corpus.archives import ODS, XLSX, Member
from idiolect.corpus.columns import Cells
from idiolect.corpus.decoding import well_formed
from idiolect.corpus.documents import (
    Element,
    attributes_of,
    name_of,
    stream_xml,
    text_of,
)
from idiolect.corpus.limits import LONGEST_ARRAY, read_at_most
from idiolect.corpus.markup import ASIDE_TEXT
from idiolect.corpus.office import open_document_role
from idiolect.corpus.rows import as_text, unless_damaged
from idiolect.errors import IdiolectError

UNSAVED = "\ufdd4"  # stands for a formula whose value the file does not hold
MOST_COLUMNS = 1 << 14
Merges = dict[int, list[tuple[range, int]]]  # by its first row: a range's columns and its height
Sheets = Iterator[tuple[str, Iterator[Cells]]]


def _filled(rows: Iterator[Cells], merges: Merges, member: Member) -> Iterator[Cells]:
    """A merged cell's value fills its range. One that only spans columns is a heading."""
    filling: dict[int, tuple[str, int]] = {}  # by column: the value, and the row where it ends
    for number, row in enumerate(rows):
        for columns, height in merges.pop(number, ()):
            if height > 1 and columns.start < len(row):
                filling |= dict.fromkeys(columns[:MOST_COLUMNS], (row[columns[0]], number + height))
        if filling := {column: kept for column, kept in filling.items() if kept[1] > number}:
            row = row + [""] * (max(filling) + 1 - len(row))
            member.expansion.count(len(row) + sum(len(value) for value, _ in filling.values()))
            for column, (value, _) in filling.items():
                row[column] = value
        yield row


def _as_shown(value: object, number_format: str | None) -> str:
    text = as_text(value)
    padded = (
        text.isdigit() and not isinstance(value, str) and re.fullmatch("0+", number_format or "")
    )
    return text.zfill(len(number_format or "")) if padded else text  # 7, shown as 007


def _xlsx_rows(sheet: Any, member: Member) -> Iterator[Cells]:
    # When it streams, openpyxl tells neither of merged cells nor of formulas without values.
    merges: Merges = defaultdict(list)
    unsaved = set()
    with sheet._get_source() as source:
        for element in stream_xml(source, member.path, "row", "mergeCell"):
            if name_of(element) == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref"))
                merges[top - 1].append((range(left - 1, right), bottom - top + 1))
            for cell in (formula.getparent() for formula in element.iter("{*}f")):
                value = cell.findtext("{*}v")
                if value is None or (not value and cell.get("t") != "str"):
                    unsaved.add(cell.get("r"))

    def shown(cell: Any) -> str:
        if cell.value is None:
            return UNSAVED if unsaved and getattr(cell, "coordinate", "") in unsaved else ""
        if cell.data_type == "e":
            return ""
        return well_formed(unescape(_as_shown(cell.value, cell.number_format)))

    sheet.reset_dimensions()  # some programs record a wrong size
    yield from _filled(([*map(shown, row)] for row in sheet.iter_rows()), merges, member)


def _xlsx_sheets(member: Member) -> Sheets:
    for sheet in openpyxl.load_workbook(member.stream, True, data_only=True).worksheets:
        yield sheet.title, _xlsx_rows(sheet, member)


def _xls_sheets(member: Member) -> Sheets:
    data = read_at_most(member.stream, member.path, LONGEST_ARRAY)
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception:  # it raises a dozen kinds
        raise IdiolectError(
            f"{member.path} seems to be an old Word file, or a locked or damaged workbook. Save it "
            "as .xlsx or .docx."
        ) from None

    def shown(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return as_text(xlrd.xldate_as_datetime(cell.value, book.datemode))
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        failed = cell.ctype == xlrd.XL_CELL_ERROR
        return "" if failed else _as_shown(cell.value, style and style.format_str)

    for sheet in book.sheets():
        merges: Merges = defaultdict(list)
        for top, below, left, beyond in sheet.merged_cells:
            merges[top].append((range(left, beyond), below - top))
        yield sheet.name, _filled(([*map(shown, row)] for row in sheet.get_rows()), merges, member)


def _ods_cell(cell: Element, given: dict[str, str]) -> str:
    paragraphs = (text_of(paragraph, open_document_role) for paragraph in cell.iterfind("{*}p"))
    text = re.sub(ASIDE_TEXT, "", "\n".join(paragraphs))
    if given.get("value-type") == "float":
        value = float(given["value"])
        return _as_shown(value, "0" * len(text) if text.isdigit() else None)
    if "formula" in given and "value-type" not in given and cell.find("{*}p") is None:
        return UNSAVED
    return given.get("date-value") or text or given.get("string-value", "")


def _ods_rows(rows: Iterator[Element], merges: Merges, member: Member) -> Iterator[Cells]:
    number = 0
    for row in rows:
        cells: Cells = []
        column = 0
        for cell in row:
            given = attributes_of(cell)
            repeats = min(int(given.get("number-columns-repeated", 1)), MOST_COLUMNS - column)
            width, height = (
                int(given.get(f"number-{by}-spanned", 1)) for by in ("columns", "rows")
            )
            if height > 1:
                merges[number].append((range(column, column + width), height))
            if name_of(cell) == "table-cell" and (text := _ods_cell(cell, given)):
                cells += [""] * (column - len(cells)) + [text] * repeats
            column += repeats
        # A sheet ends with one empty row that is repeated a million times.
        repeats = int(attributes_of(row).get("number-rows-repeated", 1))
        repeats = repeats if cells else min(repeats, 1000)
        member.expansion.count(repeats * (1 + len(cells) + sum(map(len, cells))))
        yield from [cells] * repeats
        number += repeats


def _ods_sheets(member: Member) -> Sheets:
    def table_of(row: Element) -> str:
        return attributes_of(next(row.iterancestors("{*}table"))).get("name", "")

    with zipfile.ZipFile(member.stream) as package, package.open("content.xml") as content:
        for title, rows in groupby(stream_xml(content, member.path, "table-row"), table_of):
            merges: Merges = defaultdict(list)
            yield title, _filled(_ods_rows(rows, merges, member), merges, member)


def workbook_sheets(member: Member) -> Sheets:
    read = {XLSX: _xlsx_sheets, ODS: _ods_sheets}.get(member.kind or "", _xls_sheets)
    for title, rows in unless_damaged(read(member), member.path):
        yield title, unless_damaged(rows, member.path)
