"""ConvoKit corpora, zipped or unpacked, with the field names of any ConvoKit version."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import polars as pl

from idiolect.corpus.readers.json_lines import read_json_lines
from idiolect.corpus.readers.members import Members
from idiolect.corpus.readers.records import from_unix_time
from idiolect.corpus.readers.reddit import unless_deleted

FIELDS = ("id", "speaker", "user", "conversation_id", "root", "timestamp", "text")


def read(members: Members) -> Iterator[pl.DataFrame]:
    for member in members:
        if member.name not in ("utterances.jsonl", "utterances.json"):
            members.pass_over(member)
            continue
        corpus = PurePosixPath(member.path).parent.name.removesuffix(".zip").removesuffix(".corpus")
        for frame in read_json_lines(member, FIELDS, {"meta": ["subreddit"]}):
            yield frame.select(
                "dropped",
                author=unless_deleted(pl.coalesce("speaker", "user")),
                domain=pl.col("meta").struct["subreddit"].fill_null(corpus),
                time=from_unix_time(pl.col("timestamp")),
                document="id",
                thread=pl.coalesce("conversation_id", "root"),
                text=unless_deleted(pl.col("text")),
            )
