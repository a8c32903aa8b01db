"""The Blog Authorship Corpus: one file an author, in markup that only resembles XML."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.dates import month_names
from idiolect.corpus.decoding import decode
from idiolect.corpus.funnel import UNREADABLE
from idiolect.corpus.limits import read_at_most
from idiolect.corpus.markup import strip_html
from idiolect.corpus.records import frames_of

LONGEST_BLOG = 1 << 26
IN_FILE_NAME = ("gender", "age", "industry", "sign")  # after the author's number
# A post that was never closed ends where the next one starts.
POST = re.compile(
    r"(?:<date>(?P<date>[^<]*)</date>\s*)?<post>(?P<text>.*?)"
    r"(?:</post>|(?=<date>|<post>|</Blog>)|\Z)",
    re.S | re.I,
)


def recognise(member: Member) -> bool:
    return member.name.lower().endswith(".xml") and "<blog>" in member.opening[:200].lower()


def parse_date(written: str) -> datetime | None:
    """`23,July,2003`, with the month in the blogger's language."""
    try:
        day, month, year = written.split(",")
        return datetime(int(year), month_names()[month.strip().casefold()], int(day))
    except (KeyError, ValueError, OverflowError):
        return None


def _posts(members: Members, encoding: str | None) -> Iterator[dict[str, Any]]:
    for member in members.where(lambda file: file.name.lower().endswith(".xml")):
        author = member.name.split(".")[0]
        data = read_at_most(member.stream, member.path, LONGEST_BLOG)
        posts = list(POST.finditer(decode(data, encoding)))
        if not posts:
            yield {"author": author, "dropped": UNREADABLE}
        for number, post in enumerate(posts):
            yield {
                "author": author,
                "time": parse_date(post["date"] or ""),
                "document": f"{member.name}#{number}",
                "text": post["text"],
            }


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return frames_of(_posts(members, encoding))


def clean(records: pl.DataFrame) -> pl.Series:
    """The corpus has `urlLink`, padded with spaces, where a link began."""
    return strip_html(records["text"].str.replace_all(r"(?: *urlLink *)+", " "))


def attributes(
    members: Members, wanted: str | None, encoding: str | None = None
) -> Iterator[tuple[str, str, str]]:
    for member in members:
        author, *values = member.name.split(".")[:-1] or [""]
        if member.name.lower().endswith(".xml") and len(values) == len(IN_FILE_NAME):
            for attribute, value in zip(IN_FILE_NAME, values, strict=True):
                yield attribute, author, "" if value == "indUnk" else value
