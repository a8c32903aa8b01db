"""What a source says of its authors, as a side table that training never reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from idiolect.corpus.readers.delimited import column_key, delimited_rows
from idiolect.corpus.readers.members import DAMAGE, Members

if TYPE_CHECKING:
    from idiolect.settings import Columns

BLOG_NAME = ("gender", "age", "industry", "sign")


def _of_bloggers(members: Members, attribute: str) -> Iterator[tuple[str, str]]:
    for member in members:
        author, *values = member.name.split(".")[:-1] or [""]
        if member.name.lower().endswith(".xml") and len(values) == len(BLOG_NAME):
            value = dict(zip(BLOG_NAME, values, strict=True)).get(attribute, "")
            yield author, "" if value == "indUnk" else value


def _of_rows(members: Members, attribute: str, columns: Columns) -> Iterator[tuple[str, str]]:
    for row in filter(None, delimited_rows(members, [columns["author"], attribute])):
        yield row[column_key(columns["author"])].strip(), row[column_key(attribute)].strip()


def read_attribute(
    sources: Sequence[Path],
    attribute: str,
    source_format: str,
    include: Sequence[str] = (),
    columns: Columns | None = None,
) -> pd.DataFrame:
    """Each distinct (author, value). Only blogs and tables have any."""
    members, found = Members(sources, include), set[tuple[str, str]]()
    try:
        if source_format == "blogs":
            found.update(_of_bloggers(members, attribute))
        elif columns:
            found.update(_of_rows(members, attribute, columns))
    except DAMAGE as error:
        raise members.damaged(error) from None
    return pd.DataFrame(sorted(filter(all, found)), columns=["author", "value"], dtype=str)
