"""The group of each of the test authors' texts, by SES, domain or any attribute."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from idiolect.corpus.schema import read_test_texts
from idiolect.corpus.unsupported import write_unsupported
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run
from idiolect.experiments.probes import SHUFFLED, Probed
from idiolect.frames import read_frame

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
    return pd.concat(pd.Series(label, end.index) for label, end in ends.items())


def by_ses(texts: pd.DataFrame, prices: pd.DataFrame | None, settings: Probed) -> pd.Series:
    if prices is None:
        raise Unsupported("the corpus has no prices")
    # A text with no domain lies in one with all such texts.
    texts, prices = (table.fillna({"domain": ""}) for table in (texts, prices))
    products = prices.drop_duplicates(["item", "domain"])
    decile_of = price_deciles(products).set_axis(products.set_index(["item", "domain"]).index)
    deciles = texts.join(decile_of.rename("decile"), on=["item", "domain"])["decile"].dropna()
    if deciles.empty:
        raise Unsupported("no item that a test author reviewed has a price")
    authors = texts.loc[deciles.index, "author"]
    return authors.map(extremes(deciles.groupby(authors).mean(), settings["extremes"]))


def by_attribute(texts: pd.DataFrame, values: pd.DataFrame, settings: Probed) -> pd.Series:
    """An author with two values has none. Numbers with many values are cut like SES."""
    known = values.drop_duplicates()
    known = known[known["author"].isin(texts["author"])].drop_duplicates("author", keep=False)
    if known.empty:
        raise Unsupported("no test author has exactly one value of this attribute")
    labels = known.set_index("author")["value"]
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


COLUMNS = ["author", "domain", "item", "label", "text"]


def spread_sample(texts: pd.DataFrame, limit: int | None, seed: int) -> pd.DataFrame:
    """Authors take turns, so that the prolific ones do not fill the sample."""
    shuffled = texts.sample(frac=1, random_state=seed % 2**32)
    turns = shuffled.groupby("author").cumcount().sort_values(kind="stable")
    return texts.loc[sorted(turns.index[:limit])]


def labels_of(
    texts: pd.DataFrame, attribute: str, side: Sequence[Path], settings: Probed, seed: int
) -> pd.Series:
    table = pd.concat(map(read_frame, side), ignore_index=True) if side else None
    by = {"ses": by_ses, SHUFFLED: by_ses, "domain": by_domain}.get(attribute, by_attribute)
    labels = by(texts, table, settings).dropna()
    if attribute != SHUFFLED:
        return labels
    authors = texts.loc[labels.index, "author"]
    of_authors = labels.groupby(authors).first()
    return authors.map(
        of_authors.set_axis(np.random.default_rng(seed).permutation(of_authors.index))
    )


def _sizes(everyone: pd.DataFrame, grouped: pd.DataFrame, used: pd.DataFrame) -> list[Row]:
    counts = used["label"].value_counts()
    rows = [
        {"group": label, "authors": group["author"].nunique(), "texts": len(group)}
        | {"texts_used": int(counts.get(label, 0))}
        for label, group in grouped.groupby("label")
    ]
    left = {"authors": everyone["author"].nunique() - grouped["author"].nunique()}
    return [
        *rows,
        {"group": "(in none)", **left, "texts": len(everyone) - len(grouped), "texts_used": 0},
    ]


def _domains(grouped: pd.DataFrame) -> list[Row]:
    counts = grouped.groupby(["label", "domain"]).size()
    return [
        {"group": label, "domain": domain, "texts": count}
        for (label, domain), count in counts.items()
    ] or [{"note": not_run("the corpus has no domains")}]


def in_groups(
    texts: pd.DataFrame, attribute: str, side: Sequence[Path], settings: Probed, seed: int
) -> pd.DataFrame:
    """The texts that have a group, each with its `label`."""
    labelled = texts.assign(label=labels_of(texts, attribute, side, settings, seed))
    return keep_largest(labelled, settings["max_classes"])


def build_groups(
    corpus: Path,
    splits: Path,
    side: Sequence[Path],
    output: Path,
    attribute: str,
    settings: Probed,
    seed: int,
) -> dict[str, list[Row]]:
    """`side` holds the prices or the attribute's values."""
    texts = read_test_texts(corpus, splits, ["author", "domain", "item", "text"]).to_pandas()
    try:
        grouped = in_groups(texts, attribute, side, settings, seed)
    except Unsupported as reason:
        write_unsupported(output, reason, pa.schema((name, pa.string()) for name in COLUMNS))
        return {table: [{"note": not_run(reason)}] for table in ("groups", "group_domains")}
    used = spread_sample(grouped, settings["max_texts"], seed)
    used[COLUMNS].to_parquet(output, index=False)
    return {"groups": _sizes(texts, grouped, used), "group_domains": _domains(grouped)}
