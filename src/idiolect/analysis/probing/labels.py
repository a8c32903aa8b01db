"""The group that each of the test authors' texts belongs to, by SES, domain or any attribute."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from idiolect.errors import Unsupported

if TYPE_CHECKING:
    from idiolect.config.schema import Probed

FEWEST_AUTHORS = 4  # in a group, so that both sides of a split can have some


def price_deciles(prices: pd.DataFrame) -> pd.Series:
    """From 1 to 10 within each domain. Products of one price share their middle rank."""
    by_domain = prices.groupby("domain")["price"]
    return np.ceil(10 * by_domain.rank() / by_domain.transform("size"))


def extremes(values: pd.Series, share: float) -> pd.Series:
    """`low` and `high` for the two ends, each with all who tie at its cut."""
    count, ranked = max(1, round(share * len(values))), values.sort_values()
    low, high = ranked.iloc[count - 1], ranked.iloc[-count]
    if low >= high:
        raise Unsupported(f"the lowest and the highest {share:.0%} of authors overlap at {low:g}")
    ends = {"low": values[values <= low], "high": values[values >= high]}
    return pd.concat(pd.Series(label, own.index) for label, own in ends.items())


def by_ses(texts: pd.DataFrame, prices: pd.DataFrame | None, settings: Probed) -> pd.Series:
    if prices is None:
        raise Unsupported("the corpus has no prices")
    products = prices.drop_duplicates(["item", "domain"])
    decile_of = price_deciles(products).set_axis(products.set_index(["item", "domain"]).index)
    deciles = texts.join(decile_of.rename("decile"), on=["item", "domain"])["decile"].dropna()
    if deciles.empty:
        raise Unsupported("no product that a test author reviewed has a price")
    authors = texts.loc[deciles.index, "author"]
    return authors.map(extremes(deciles.groupby(authors).mean(), settings["extremes"]))


def by_attribute(texts: pd.DataFrame, values: pd.DataFrame, settings: Probed) -> pd.Series:
    """An author with two values has none. Numbers with many values are cut like SES."""
    own = values.drop_duplicates()
    own = own[own["author"].isin(texts["author"])].drop_duplicates("author", keep=False)
    if own.empty:
        raise Unsupported("no test author has exactly one value of this attribute")
    labels = own.set_index("author")["value"]
    numbers = pd.to_numeric(labels, errors="coerce")
    if numbers.count() > len(labels) / 2 and numbers.nunique() > 2:
        labels = extremes(numbers.dropna(), settings["extremes"])
    return texts["author"].map(labels)


def by_domain(texts: pd.DataFrame, prices: pd.DataFrame | None, settings: Probed) -> pd.Series:
    """As in the paper, on the texts of the SES groups where there are any."""
    if texts["domain"].isna().all():
        raise Unsupported("the corpus has no domains")
    try:
        return texts.loc[by_ses(texts, prices, settings).dropna().index, "domain"]
    except Unsupported:
        return texts["domain"]


def keep_largest(texts: pd.DataFrame, max_classes: int) -> pd.DataFrame:
    authors = texts.groupby("label")["author"].nunique().sort_values(ascending=False, kind="stable")
    kept = authors[authors >= FEWEST_AUTHORS].index[:max_classes]
    if len(kept) < 2:
        raise Unsupported(f"fewer than 2 groups have {FEWEST_AUTHORS} test authors")
    return texts[texts["label"].isin(kept)]
