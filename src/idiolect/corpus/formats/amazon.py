"""Amazon reviews in the layouts of 2014, 2018 and 2023. A file's name gives its domain."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.markup import replace, strip_html
from idiolect.corpus.reading import frames_from
from idiolect.corpus.records import from_unix_time, is_blank, read_json_lines
from idiolect.errors import IdiolectError
from idiolect.files import write_json

FILE_NAME = re.compile(r"(?P<meta>meta_)?(?:reviews_)?(?P<domain>.+?)(?:_5)?\.(?:nd)?jsonl?", re.I)
FIELDS = (
    *("reviewerID", "reviewerName", "asin", "reviewText", "unixReviewTime"),  # 2014 and 2018
    *("user_id", "parent_asin", "text", "timestamp"),  # 2023
)


def is_metadata(member: Member) -> bool:
    name = FILE_NAME.fullmatch(member.name)
    return bool(name and name["meta"])


def recognise(member: Member) -> bool:
    layouts = {"reviewerID", "asin"}, {"rating", "parent_asin", "user_id"}
    return bool(FILE_NAME.fullmatch(member.name)) and any(map(member.json_keys.issuperset, layouts))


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


def clean(records: pl.DataFrame) -> pl.Series:
    texts = replace(records["text"], r"\[\[(?:VIDEOID|IMAGE)[^\]]*\]\]", "")
    return strip_html(replace(texts, r"\[\[ASIN:\w+ ?([^\]]*)\]\]", "${1}"))


AMOUNT = r"\$?\s*((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)"
PRICE = rf"^\s*{AMOUNT}(?:\s*-\s*{AMOUNT})?\s*$"
OUTCOMES = ("priced", "unreadable", "no_price", "not_a_price", "repeated")


def parse_price(written: pl.Expr) -> pl.Expr:
    """Dollars: a range gives its midpoint; leaked page markup and zero give null."""
    low, high = (
        written.str.extract(PRICE, group).str.replace_all(",", "").cast(pl.Float64, strict=False)
        for group in (1, 2)
    )
    price = (low + high.fill_null(low)) / 2
    return pl.when(price > 0).then(price)


def _read_products(members: Members) -> Iterator[pl.DataFrame]:
    for member in members:
        name = FILE_NAME.fullmatch(member.name)
        if name is None or not name["meta"]:
            members.pass_over(member)
            continue
        for frame in read_json_lines(member, ("asin", "parent_asin", "price")):
            yield frame.select(
                item=pl.coalesce("parent_asin", "asin"),
                domain=pl.lit(name["domain"]),
                price=parse_price(pl.col("price")),
                blank=is_blank("price"),
            )


def read_prices(sources: Sequence[Path], output: Path, counts: Path) -> None:
    """The products' metadata as a side table of prices, which training never reads."""
    frames = list(frames_from(Members(sources), _read_products))
    if not any(frame["item"].count() for frame in frames):
        raise IdiolectError(f"{sources[0]} holds no product metadata (meta_<category>.json).")
    products = pl.concat(frames).with_columns(
        outcome=pl.when(pl.col("item").is_null())
        .then(pl.lit("unreadable"))
        .when("blank")
        .then(pl.lit("no_price"))
        .when(pl.col("price").is_null())
        .then(pl.lit("not_a_price"))
        .when(~pl.struct("item", "domain", pl.col("price").is_null()).is_first_distinct())
        .then(pl.lit("repeated"))
        .otherwise(pl.lit("priced"))
    )
    products.filter(outcome="priced").select("item", "domain", "price").write_parquet(output)
    found = dict(products["outcome"].value_counts().rows())
    row = {outcome: found.get(outcome, 0) for outcome in OUTCOMES}
    write_json(counts, [{"source": sources[0].name, "records": products.height} | row])
