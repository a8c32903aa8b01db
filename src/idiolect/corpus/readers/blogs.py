"""The Blog Authorship Corpus: one file an author, in markup that only resembles XML."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from idiolect.corpus import steps
from idiolect.corpus.readers.blog_dates import parse_date
from idiolect.corpus.readers.decoding import decode
from idiolect.corpus.readers.limits import read_at_most
from idiolect.corpus.readers.members import Members
from idiolect.corpus.readers.records import frames_of

LONGEST_BLOG = 1 << 26
# A post that was never closed ends where the next one starts.
POST = re.compile(
    r"(?:<date>(?P<date>[^<]*)</date>\s*)?<post>(?P<text>.*?)"
    r"(?:</post>|(?=<date>|<post>|</Blog>)|\Z)",
    re.S | re.I,
)


def _posts(members: Members) -> Iterator[dict[str, Any]]:
    for member in members:
        if not member.name.lower().endswith(".xml"):
            members.pass_over(member)
            continue
        author = member.name.split(".")[0]
        posts = list(POST.finditer(decode(read_at_most(member.stream, member.path, LONGEST_BLOG))))
        if not posts:
            yield {"author": author, "dropped": steps.UNREADABLE}
        for number, post in enumerate(posts):
            yield {
                "author": author,
                "time": parse_date(post["date"] or ""),
                "document": f"{member.name}#{number}",
                "text": post["text"],
            }


def read(members: Members) -> Iterator[pl.DataFrame]:
    return frames_of(_posts(members))
