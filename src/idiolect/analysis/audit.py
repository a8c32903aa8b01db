"""What would let a model score without knowing anything of style."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

from idiolect.analysis.near_copies import near_copy_groups
from idiolect.corpus import steps
from idiolect.evaluation.rows import Row

TEXTS_PER_BATCH = 20_000
FEWEST_REPEATS = 3  # and half of an author's texts, for a habit to count as a formula
OPENING, CLOSING = r"^\s*((?:\S+\s+){4})", r"(\S+\s+\S+)\s*$"
SHORTEST_NAME = 4


def _names_itself(author: str, text: str) -> bool:
    """By the whole name or handle, or by a part of it that is written with a capital."""
    name = author.partition("@")[0]
    parts = [part for part in re.findall(r"[^\W\d_]+", name) if len(part) >= SHORTEST_NAME]
    if len(name) >= SHORTEST_NAME and not name.isdigit() and name.lower() in text.lower():
        return bool(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text))
    capitalised = [part.capitalize() for part in parts if part.capitalize() in text]
    return any(re.search(rf"\b{part}\b", text) for part in capitalised)


def _marks(corpus: Path) -> pd.DataFrame:
    """A few numbers for each text, so that the texts themselves need not be held."""
    marks: list[pl.DataFrame] = []

    def texts() -> Iterator[pl.Series]:
        for batch in pq.ParquetFile(corpus).iter_batches(TEXTS_PER_BATCH):
            frame, text = pl.DataFrame(batch), pl.col("text")
            named = [_names_itself(*row) for row in frame.select("author", "text").iter_rows()]
            ends = {
                name: text.str.extract(pattern).fill_null(text).hash()
                for name, pattern in {"opening": OPENING, "closing": CLOSING}.items()
            }
            marks.append(
                frame.select("text_id", "author", "domain", named=pl.Series(named), **ends)
            )
            yield frame["text"]

    groups = near_copy_groups(texts())
    return pl.concat(marks).to_pandas().assign(group=groups).set_index("text_id")


def _formulaic(texts: pd.DataFrame, column: str) -> pd.Series:
    most = texts.groupby(["author", column]).size().groupby("author").max()
    return (most >= FEWEST_REPEATS) & (2 * most >= texts.groupby("author").size())


def _domain_auc(texts: pd.DataFrame) -> float:
    """Among all pairs of texts, with nothing balanced."""

    def pairs(*keys: str) -> float:
        sizes = texts.groupby(list(keys), dropna=False).size().astype(float)
        return float((sizes * (sizes - 1)).sum())

    own, both = pairs("author"), pairs("author", "domain")
    others = len(texts) * (len(texts) - 1) - own
    return (1 + both / own - (pairs("domain") - both) / others) / 2


def audit_rows(corpus: Path, splits: Path, pairs: Path, funnel: list[Row]) -> list[Row]:
    texts = _marks(corpus).join(pd.read_parquet(splits).set_index("author"), on="author")
    test = pd.read_parquet(pairs, filters=[("split", "==", "test")])
    own, copies = test[test["same_author"]], texts.groupby("group")
    a, b = (texts.loc[own[side]].reset_index() for side in "ab")
    dropped = {row["step"]: row["texts_dropped"] for row in funnel}
    removed = {
        "copies of an author's own text": steps.OWN_REPEATS,
        "texts that several authors posted": steps.SHARED_REPEATS,
        "texts by known bots": steps.BOTS,
    }
    rows: list[Row] = [
        {"check": check, "found": dropped[step], "of": funnel[0]["texts"], "unit": "records"}
        | {"state": "removed"}
        for check, step in removed.items()
    ]
    remaining = {
        "texts": {
            "near copies by the same author": texts.duplicated(["group", "author"], keep=False),
            "near copies across authors": copies["author"].transform("nunique") > 1,
            "near copies across splits": copies["split"].transform("nunique") > 1,
            "texts that name their author": texts["named"],
        },
        "authors": {
            "repeated signatures": _formulaic(texts, "closing"),
            "likely bots": _formulaic(texts, "opening") | _formulaic(texts, "group"),
        },
        "same-author test pairs": {
            "pairs of near copies": a["group"] == b["group"],
            "pairs that name their author twice": a["named"] & b["named"],
        },
    }
    rows += [
        {"check": check, "found": int(flags.sum()), "of": len(flags), "unit": unit}
        | {"state": "in the data"}
        for unit, checks in remaining.items()
        for check, flags in checks.items()
    ]
    aucs = {
        "domain alone, on the test pairs": roc_auc_score(test["same_author"], test["same_domain"]),
        "domain alone, had pairs been drawn at random": _domain_auc(texts),
    }
    return [row | {"share": row["found"] / row["of"], "auc": None} for row in rows] + [
        {"check": check, "auc": float(auc)} for check, auc in aucs.items()
    ]
