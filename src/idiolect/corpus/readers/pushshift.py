"""Pushshift dumps of Reddit comments and submissions."""

import re
from collections.abc import Iterator

import polars as pl

from idiolect.corpus.readers.json_lines import read_json_lines
from idiolect.corpus.readers.members import Members
from idiolect.corpus.readers.records import from_unix_time
from idiolect.corpus.readers.reddit import unless_deleted

FILE_NAME = re.compile(r"[^.]+|.+\.(nd)?jsonl?", re.I)  # RC_2015-01 has no extension
FIELDS = ("id", "author", "subreddit", "created_utc", "link_id", "body", "selftext")


def read(members: Members) -> Iterator[pl.DataFrame]:
    is_submission = pl.col("selftext").is_not_null()
    for member in members:
        if not FILE_NAME.fullmatch(member.name):
            members.pass_over(member)
            continue
        for frame in read_json_lines(member, FIELDS):
            yield frame.select(
                "dropped",
                author=unless_deleted(pl.col("author")),
                domain="subreddit",
                time=from_unix_time(pl.col("created_utc")),
                # Comments and submissions are numbered apart; Reddit's own prefixes tell which.
                document=pl.when(is_submission).then(pl.lit("t3_")).otherwise(pl.lit("t1_"))
                + pl.col("id"),
                thread=pl.when(is_submission).then("t3_" + pl.col("id")).otherwise("link_id"),
                text=unless_deleted(pl.coalesce("body", "selftext")),
            )
