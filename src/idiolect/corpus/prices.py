"""Amazon's product metadata as a side table of prices, which training never reads."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from idiolect.corpus.readers.amazon import FILE_NAME
from idiolect.corpus.readers.json_lines import read_json_lines
from idiolect.corpus.readers.members import Members
from idiolect.corpus.reading import frames_from, is_blank
from idiolect.errors import IdiolectError
from idiolect.files import write_json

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


def _read(members: Members) -> Iterator[pl.DataFrame]:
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
    frames = list(frames_from(Members(sources), _read))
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
