"""ConvoKit corpora, zipped or unpacked, with the field names of any ConvoKit version."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.formats import pushshift
from idiolect.corpus.formats.pushshift import unless_deleted
from idiolect.corpus.records import from_unix_time, read_json_lines

FILE_NAMES = ("utterances.jsonl", "utterances.json")
FIELDS = ("id", "speaker", "user", "conversation_id", "root", "timestamp", "text")
# Many corpora only number their turns, or give the seconds since a recording began.
IS_INDEX = pl.col("timestamp").cast(pl.Float64, strict=False).abs() < 1e8


def recognise(member: Member) -> bool:
    return member.name in FILE_NAMES and "text" in member.json_keys


def read(members: Members) -> Iterator[pl.DataFrame]:
    for member in members.where(lambda file: file.name in FILE_NAMES):
        corpus = PurePosixPath(member.path).parent.name.removesuffix(".zip").removesuffix(".corpus")
        for frame in read_json_lines(member, FIELDS, {"meta": ["subreddit"]}):
            if frame.select(IS_INDEX.any()).item():
                members.remark("timestamps that are no dates are not used", member.path)
            yield frame.select(
                "dropped",
                author=unless_deleted(pl.coalesce("speaker", "user")),
                domain=pl.col("meta").struct["subreddit"].fill_null(corpus),
                time=from_unix_time(pl.when(~IS_INDEX).then("timestamp")),
                document="id",
                thread=pl.coalesce("conversation_id", "root"),
                text=unless_deleted(pl.col("text")),
            )


clean = pushshift.clean
