"""Amazon reviews in the layouts of 2014, 2018 and 2023. A file's name gives its domain."""

import re
from collections.abc import Iterator

import polars as pl

from idiolect.corpus.readers.json_lines import read_json_lines
from idiolect.corpus.readers.members import Members
from idiolect.corpus.readers.records import from_unix_time

FILE_NAME = re.compile(r"(?P<meta>meta_)?(?:reviews_)?(?P<domain>.+?)(?:_5)?\.(?:nd)?jsonl?", re.I)
FIELDS = (
    *("reviewerID", "reviewerName", "asin", "reviewText", "unixReviewTime"),  # 2014 and 2018
    *("user_id", "parent_asin", "text", "timestamp"),  # 2023
)


def read(members: Members) -> Iterator[pl.DataFrame]:
    item = pl.coalesce("parent_asin", "asin")
    for member in members:
        name = FILE_NAME.fullmatch(member.name)
        if name is None or name["meta"]:
            members.pass_over(member)
            continue
        for frame in read_json_lines(member, FIELDS):
            yield frame.select(
                "dropped",
                author=pl.coalesce("reviewerID", "user_id"),
                author_name="reviewerName",
                domain=pl.lit(name["domain"]),
                time=from_unix_time(pl.coalesce("unixReviewTime", "timestamp")),
                thread=item,  # two reviews of one product are no test of style
                item=item,
                text=pl.coalesce("reviewText", "text"),
            )
