"""Pushshift dumps of Reddit comments and submissions."""

import re
from collections.abc import Iterator

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.markup import MARKDOWN_LINK, strip_code, unescape
from idiolect.corpus.records import from_unix_time, read_json_lines


def unless_deleted(value: pl.Expr) -> pl.Expr:
    placeholder = r"(?i)^\s*\[\s*(deleted|removed)( by (user|reddit|moderator))?\s*\]\s*$"
    return pl.when(~value.str.contains(placeholder)).then(value)


FILE_NAME = re.compile(r"[^.]+|.+\.(nd)?jsonl?", re.I)  # RC_2015-01 has no extension
FIELDS = ("id", "author", "subreddit", "created_utc", "link_id", "body", "selftext")


def recognise(member: Member) -> bool:
    """Reddit's records in any other shape are read as a table, and cleaned in the same way."""
    keys, text = member.json_keys, member.opening
    dumped = {"author", "subreddit"} <= keys and keys & {"body", "selftext"}
    dated = re.search(r"""["']created_utc["']\s*:\s*["']?[\d.]+["']?\s*[,}]""", text)
    is_listing = re.match(r'[\s\[]*\{\s*"(kind|data)"|\s*\{\s*\n', text)
    is_tree = re.search(r""""\s*:\s*\[\s*\{(?:"(?:[^"\\]|\\.)*+"|[^"\]])*?"body"\s*:""", text)
    return bool(
        dumped and dated and not (is_listing or is_tree) and FILE_NAME.fullmatch(member.name)
    )


def read(members: Members) -> Iterator[pl.DataFrame]:
    is_submission = pl.col("selftext").is_not_null()
    for member in members.where(lambda file: FILE_NAME.fullmatch(file.name)):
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


SPOILER = r">!(.*?)!<"
# As Reddit shows it, a quotation runs to the next blank line.
QUOTATION = r"(?m)^ {0,3}>.*(?:\n[ \t]*\S.*)*(?:\n[ \t]*$)*\n?"
# Indented after an empty line, and no item of a list.
INDENTED_CODE = r"\n[ \t]*\n(?: {4}|\t)[ \t]*[^\s*+\d-].*(?:\n(?:[ \t]*\n)*(?: {4}|\t).*)*"
ESCAPED = r"\\([*_#\[\]()>~^.+!-])"


def clean(records: pl.DataFrame) -> pl.Series:
    """Reddit's Markdown. Emphasis and lists stay: the author typed them, and they are style."""
    # The dumps escape the Markdown source once, and that source can hold entities of its own.
    return unescape(
        strip_code(unescape(records["text"]).str.replace_all(SPOILER, "${1}"))
        .str.replace_all(INDENTED_CODE, "")
        .str.replace_all(QUOTATION, "")
        .str.replace_all(MARKDOWN_LINK, "${1}")
        .str.replace_all(ESCAPED, "${1}")
    )
