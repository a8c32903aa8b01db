"""The rows of a CSV or TSV file, with the delimiter under which a header shows."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from idiolect.corpus.readers.columns import Cells
from idiolect.corpus.readers.limits import LONGEST_RECORD, too_long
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
    delimiter = min(starts, key=lambda own: (starts[own], -sample.count(own)))
    if (above := starts[delimiter]) == LINES_FOR_HEADER:
        first = next((line for line in lines if any(own in line for own in DELIMITERS)), "")
        delimiter = max(DELIMITERS, key=first.count)
    unquoted = delimiter == "\t" and _is_unquoted(lines[above:])
    quoting = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    rows = _parsed(chain(lines[above:], rest), where, above, delimiter=delimiter, quoting=quoting)
    return chain((line.split(delimiter) for line in lines[:above]), rows), DELIMITERS[delimiter]
