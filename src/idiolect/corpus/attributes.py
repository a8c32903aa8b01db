"""What a source says of its authors, as a side table that training never reads."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from idiolect.corpus.readers.columns import column_key
from idiolect.corpus.readers.members import DAMAGE, Members
from idiolect.corpus.readers.tables import Columns, tables_in
from idiolect.errors import IdiolectError, nearest

BLOG_NAME = ("gender", "age", "industry", "sign")
Value = tuple[str, str, str]  # attribute, author, value


def _of_bloggers(members: Members) -> Iterator[Value]:
    for member in members:
        author, *values = member.name.split(".")[:-1] or [""]
        if member.name.lower().endswith(".xml") and len(values) == len(BLOG_NAME):
            for attribute, value in zip(BLOG_NAME, values, strict=True):
                yield attribute, author, "" if value == "indUnk" else value


def _of_rows(
    members: Members, columns: Columns, encoding: str | None, wanted: str | None
) -> Iterator[Value]:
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


def read_attributes(
    sources: Sequence[Path],
    attribute: str | None,
    source_format: str,
    include: Sequence[str] = (),
    columns: Columns | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """Of one attribute, or of all. Of an author's values two are kept, to show she has many."""
    members, wanted = Members(sources, include), attribute and column_key(attribute)
    found: dict[tuple[str, str], set[str]] = {}
    values: Iterator[Value] = iter(())
    if source_format == "blogs":
        values = _of_bloggers(members)
    elif columns:
        values = _of_rows(members, columns, encoding, wanted)
    try:
        for name, author, value in filter(all, values):
            if wanted in (None, name) and len(own := found.setdefault((name, author), set())) < 2:
                own.add(value)
    except DAMAGE as error:
        raise members.damaged(error) from None
    rows = sorted((*key, value) for key, own in found.items() for value in own)
    return pd.DataFrame(rows, columns=["attribute", "author", "value"], dtype=str)
