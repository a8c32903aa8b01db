"""The rows of a CSV or TSV file, by the names in its first line."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence

from idiolect.corpus.readers.decoding import STRAY_AS_CP1252
from idiolect.corpus.readers.members import Member, Members
from idiolect.errors import IdiolectError, nearest

LONGEST_CELL = 1 << 24


def column_key(name: str) -> str:
    """Names match whatever their case and spacing, so `Screen Name` is `screen_name`."""
    return "_".join(name.lower().split())


def _rows(member: Member, required: Sequence[str]) -> Iterator[dict[str, str] | None]:
    stream = io.BufferedReader(member.stream)  # type: ignore[type-var]
    wide = stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = ("utf-16", "replace") if wide else ("utf-8-sig", STRAY_AS_CP1252)
    lines = io.TextIOWrapper(stream, *encoding, newline="")
    first = next((line for line in lines if line.strip()), "")
    delimiter = max(",;\t|", key=first.count)
    header = [column_key(name) for name in next(csv.reader([first], delimiter=delimiter), [])]
    for name in map(column_key, required):
        if (found := header.count(name)) != 1:
            hint = "" if found else nearest(name, header)
            raise IdiolectError(
                f"The first line of {member.path} names the column '{name}' {found} times; "
                f"`columns` needs it once. {hint}"
            )
    csv.field_size_limit(LONGEST_CELL)
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield dict(zip(header, cells, strict=True)) if len(cells) == len(header) else None
    except csv.Error as error:
        raise IdiolectError(f"{member.path}, line {reader.line_num + 1}: {error}.") from None


def delimited_rows(members: Members, required: Sequence[str]) -> Iterator[dict[str, str] | None]:
    """None stands for a row with too few or too many cells."""
    for member in members:
        if member.name.lower().endswith((".csv", ".tsv")):
            yield from _rows(member, required)
        else:
            members.pass_over(member)
