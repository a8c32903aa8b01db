"""The prices of the items that a corpus reviews: a side table, which training never reads."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl

from idiolect.corpus.archives import Members
from idiolect.corpus.formats import load_format
from idiolect.corpus.reading import frames_from
from idiolect.corpus.records import is_blank
from idiolect.corpus.words import CONTROLS
from idiolect.errors import IdiolectError
from idiolect.files import write_json

log = logging.getLogger(__name__)

COLUMNS = {"item": pl.String, "domain": pl.String, "written": pl.String}
CURRENCY = r"\p{Lu}{0,3}\p{Sc}|\p{L}{1,4}\.?"  # $, US$, EUR, kr.
GROUPING = r"[\s'\u2019]"  # between thousands, whatever the decimal mark is
OUTCOMES = ("priced", "unreadable", "no_price", "not_a_price", "repeated")


def has_decimal_comma(written: pl.Series) -> bool:
    """A mark before three digits, as in 1,250 or 1.250, groups thousands unless other prices show
    that it is the decimal mark."""
    prices = written.filter(written.str.len_chars() < 40)  # Amazon's files hold leaked markup
    points, commas = (prices.str.contains(rf"\d{mark}\d\d?(?:\D*)$").sum() for mark in (r"\.", ","))
    if points or commas:
        return bool(commas > points)
    return not prices.str.contains(r"\d,\d{3}|\d\.\d{4}|\d{4}\.\d|\b0\.\d").any()


def parse_prices(written: pl.Series) -> pl.DataFrame:
    """Each `price` and its `currency`. A range gives its midpoint; zero or any other text, null."""
    decimal, thousands = (",", r"\.") if has_decimal_comma(written) else (r"\.", ",")
    group = f"(?:{thousands}|{GROUPING})"
    number = rf"(?:\d{{1,3}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d+)(?:{decimal}(?:\d+|-))?"
    amount = rf"({CURRENCY})?\s*({number})\s*({CURRENCY})?"
    parts = written.str.extract_groups(rf"^\s*{amount}(?:\s*[-\u2013]\s*{amount})?\s*$")
    low, high = (
        pl.col(place)
        .str.replace_all(f"{group}|-", "")
        .str.replace(",", ".")
        .cast(pl.Float64, strict=False)
        for place in "25"
    )
    price = (low + high.fill_null(low)) / 2
    return parts.struct.unnest().select(
        price=pl.when(price > 0).then(price),
        currency=pl.coalesce(*"1346").str.to_uppercase().str.strip_suffix("."),
    )


def _require_one_currency(priced: pl.DataFrame, source: Path) -> None:
    """Prices are ranked within their domain, so two domains may differ in currency."""
    currencies = priced.group_by("domain").agg(pl.col("currency").drop_nulls().unique().sort())
    for domain, found in currencies.sort("domain").iter_rows():
        if len(found) > 1:
            where = f" in the domain '{domain}'" if domain else ""
            raise IdiolectError(
                f"{source} gives prices in both '{found[0]}' and '{found[1]}'{where}, so they "
                "cannot be ranked. Convert them to one currency, and write it in one way."
            )


def read_prices(
    sources: Sequence[Path],
    output: Path,
    counts: Path,
    source_format: str,
    include: Sequence[str] = (),
    **options: object,
) -> None:
    """An item that is listed with several prices gets their median."""
    read = partial(load_format(source_format).prices, **options)  # type: ignore[attr-defined]
    frames = frames_from(Members(sources, include), read)
    listed = pl.concat([pl.DataFrame(schema=COLUMNS), *frames])
    if not listed["item"].count():
        raise IdiolectError(
            f"{sources[0]} names no item that could have a price. Amazon's prices are in its "
            "files meta_<category>.json, and a table needs a column of items."
        )
    products = listed.hstack(parse_prices(listed["written"])).with_columns(
        domain=pl.col("domain").str.replace_all(CONTROLS, ""),
        outcome=pl.when(pl.col("item").is_null())
        .then(pl.lit("unreadable"))
        .when(is_blank("written"))
        .then(pl.lit("no_price"))
        .when(pl.col("price").is_null())
        .then(pl.lit("not_a_price"))
        .when(~pl.struct("item", "domain", pl.col("price").is_null()).is_first_distinct())
        .then(pl.lit("repeated"))
        .otherwise(pl.lit("priced")),
    )
    if len(unread := products.filter(outcome="not_a_price")["written"]):
        log.warning(
            "Warning: %s of the prices in %s are no amount above zero, such as %r.",
            *(f"{len(unread):,}", sources[0].name, unread[0][:40]),
        )
    priced = products.filter(pl.col("outcome").is_in(["priced", "repeated"]))
    _require_one_currency(priced, sources[0])
    by_item = priced.group_by("item", "domain", maintain_order=True)
    by_item.agg(pl.col("price").median()).write_parquet(output)
    found = dict(products["outcome"].value_counts().rows())
    row = {outcome: found.get(outcome, 0) for outcome in OUTCOMES}
    write_json(counts, [{"source": sources[0].name, "records": products.height} | row])
