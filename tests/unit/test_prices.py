"""Prices as people write them, and a probe of SES that is asked of any table."""

import json

import pandas as pd
import polars as pl
import pytest

from idiolect.cli.arguments import parse
from idiolect.cli.run import _suited_study
from idiolect.corpus.prices import parse_prices, read_prices
from idiolect.errors import IdiolectError
from idiolect.files import read_json
from idiolect.workflow.opening import opened
from support.commands import call, write_reviews
from support.project import ROOT, defaults, planned

FLAGS = ["--domain-column", "city", "--item-column", "hotel", "--price-column", "rate"]


@pytest.mark.parametrize(
    "column",
    [
        {"$1,250.00": 1250, "$5.99 - $19.99": 12.99, "7.5": 7.5, "1,25": None, "$0.00": None},
        {"": None, ".a-box{margin:4px}": None, "$$$": None, "on request": None, "-5": None},
        {"1.250,00 €": 1250, "99,9 €": 99.9, "120,- €": 120, "1 250,50 €": 1250.5, "2.000": 2000},
        {"1.250": 1250, "980": 980},
        {"1,250": 1250, "980": 980, "₹1,25,000": 125_000},
        {"1.250": 1.25, "0.980": 0.98},
        {"CHF 1’250.50": 1250.5, "US$ 12": 12, "199 zł": 199, "kr. 75": 75, "80–120": 100},
    ],
)
def test_prices_as_written(column):
    prices = parse_prices(pl.Series([*column]))["price"].to_list()
    assert dict(zip(column, prices, strict=True)) == pytest.approx(column)


def prices_of(source, source_format, **options):
    output, counts = source.with_name("prices.parquet"), source.with_name("counts.json")
    read_prices([source], output, counts, source_format, **options)
    return pl.read_parquet(output).rows(), read_json(counts)[0]


def test_every_product_record_is_accounted_for(tmp_path):
    products = [{"asin": "A", "price": price} for price in ("", "$2", "$3", "$10", "div{}")]
    lines = [*map(json.dumps, [*products, {"parent_asin": "B", "price": 4.5}]), "{"]
    (source := tmp_path / "meta_Books.jsonl").write_text("\n".join(lines))
    counts = {"priced": 2, "unreadable": 1, "no_price": 1, "not_a_price": 1, "repeated": 2}
    assert prices_of(source, "amazon") == (
        [("A", "Books", 3), ("B", "Books", 4.5)],
        {"source": source.name, "records": 7} | counts,
    )


def table_prices(tmp_path, *rows):
    (source := tmp_path / "reviews.csv").write_text(
        "\n".join(["author;text;city;hotel;rate", *(f"a;Fine.;{row}" for row in rows)]), "utf-8"
    )
    columns = defaults("columns") | {"domain": "city", "item": "hotel", "price": "rate"}
    return prices_of(source, "table", columns=columns)[0]


def test_each_domain_may_have_its_own_currency_but_only_one(tmp_path):
    rows = "Bonn;Adler;80,50 €", "Bern;Adler;CHF 120", ";Post;7", "Bonn;;9 €"
    expected = [("Adler", "Bonn", 80.5), ("Adler", "Bern", 120), ("Post", None, 7)]
    assert table_prices(tmp_path, *rows) == expected
    with pytest.raises(IdiolectError, match=r"both '\$' and '€' in the domain 'Bonn'"):
        table_prices(tmp_path, *rows, "Bonn;Krone;$90")


def test_two_reviews_of_one_item_share_a_thread(tmp_path):
    options = {"item_column": "hotel", "price_column": "rate"}
    with opened(write_reviews(tmp_path / "reviews.csv", 6), options) as source:
        texts = pd.read_parquet(source.cleaned)
    assert texts.item.notna().all()
    assert texts.thread.equals(texts.item)


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        ({}, FLAGS[-2:], "A price column needs an item column"),
        ({}, [*FLAGS[:-1], "rates"], "no column 'rates' for the price"),
        ({"rate": "on request"}, FLAGS, "'ses' cannot be probed: no item that a test author"),
        ({"rate": 100}, FLAGS, "'ses' cannot be probed: the lowest and the highest 10%"),
        ({"hotel": ""}, FLAGS, "names no item that could have a price"),
    ],
)
def test_a_probe_that_cannot_run_says_why_before_any_job(
    tmp_path, monkeypatch, change, flags, message
):
    monkeypatch.chdir(tmp_path)
    path = write_reviews(tmp_path / "reviews.csv", 30)
    pd.read_csv(path).assign(**change).to_csv(path, index=False)
    assert message in call("run", "--corpus", path, *flags, status=2)
    assert [*tmp_path.iterdir()] == [path]


@pytest.mark.parametrize(("flags", "skipped"), [(FLAGS, False), (FLAGS[:2], True)])
def test_ses_that_no_one_asked_for_is_skipped_with_advice(tmp_path, flags, skipped):
    path = write_reviews(tmp_path / "reviews.csv", 120)
    study = _suited_study(parse(["run", "--corpus", str(path), *flags]), False, tmp_path)
    assert ("--price-column" in study.left_out.get("probing ses", "")) == skipped
    assert "probing ses" not in study.skipped


@pytest.mark.parametrize(
    ("source_format", "probed", "message"),
    [
        ("table", {"attributes": ["ses"]}, "asks for SES, but the corpus has no prices"),
        ("amazon", {"shuffled_ses": True}, "asks for SES, but the corpus has no prices"),
        ("blogs", {"attributes": ["domain"]}, "asks for the domain, but the corpus has none"),
        ("blogs", {"attributes": ["party"]}, "gives only gender, age, industry and sign"),
        ("pushshift", {"attributes": ["age"]}, "gives no attribute of its authors"),
    ],
)
def test_a_study_that_asks_for_an_impossible_probe_is_refused(source_format, probed, message):
    corpus = {"format": source_format, "source": str(ROOT / "LICENSE"), "probed": probed}
    with pytest.raises(IdiolectError, match=message):
        planned({"study": "own", "corpora": {"posts": corpus}})
