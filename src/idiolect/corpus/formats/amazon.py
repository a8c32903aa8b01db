"""Amazon reviews in the layouts of 2014, 2018 and 2023. A file's name gives its domain."""

import re
from collections.abc import Iterator

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.markup import replace, strip_html
from idiolect.corpus.records import from_unix_time, read_json_lines

FILE_NAME = re.compile(r"(?P<meta>meta_)?(?:reviews_)?(?P<domain>.+?)(?:_5)?\.(?:nd)?jsonl?", re.I)
FIELDS = (
    *("reviewerID", "reviewerName", "asin", "reviewText", "unixReviewTime"),  # 2014 and 2018
    *("user_id", "parent_asin", "text", "timestamp"),  # 2023
)
ITEM = pl.coalesce("parent_asin", "asin")


def _name_part(member: Member, part: str) -> str | None:
    name = FILE_NAME.fullmatch(member.name)
    return name[part] if name else None


def is_metadata(member: Member) -> bool:
    return bool(_name_part(member, "meta"))


def recognise(member: Member) -> bool:
    layouts = {"reviewerID", "asin"}, {"rating", "parent_asin", "user_id"}
    return bool(FILE_NAME.fullmatch(member.name)) and any(map(member.json_keys.issuperset, layouts))


def read(members: Members) -> Iterator[pl.DataFrame]:
    for member in members.where(lambda file: _name_part(file, "domain") and not is_metadata(file)):
        for frame in read_json_lines(member, FIELDS):
            yield frame.select(
                "dropped",
                author=pl.coalesce("reviewerID", "user_id"),
                author_name="reviewerName",
                domain=pl.lit(_name_part(member, "domain")),
                time=from_unix_time(pl.coalesce("unixReviewTime", "timestamp")),
                thread=ITEM,  # two reviews of one product are no test of style
                item=ITEM,
                text=pl.coalesce("reviewText", "text"),
            )


def clean(records: pl.DataFrame) -> pl.Series:
    texts = replace(records["text"], r"\[\[(?:VIDEOID|IMAGE)[^\]]*\]\]", "")
    return strip_html(replace(texts, r"\[\[ASIN:\w+ ?([^\]]*)\]\]", "${1}"))


def prices(members: Members) -> Iterator[pl.DataFrame]:
    for member in members.where(is_metadata):
        domain = pl.lit(_name_part(member, "domain"))
        for frame in read_json_lines(member, ("asin", "parent_asin", "price")):
            yield frame.select(item=ITEM, domain=domain, written="price")
