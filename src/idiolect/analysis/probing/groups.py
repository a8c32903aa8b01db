"""The labelled texts of one probe, with the counts behind them and behind Figure 5."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from idiolect.analysis.probing import labels
from idiolect.corpus.schema import read_test_texts
from idiolect.corpus.unsupported import write_unsupported
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run

if TYPE_CHECKING:
    from idiolect.config.schema import Probed

COLUMNS = ["author", "domain", "label", "text"]


def spread_sample(texts: pd.DataFrame, limit: int | None, seed: int) -> pd.DataFrame:
    """Authors take turns, so that the prolific ones do not fill the sample."""
    shuffled = texts.sample(frac=1, random_state=seed % 2**32)
    turns = shuffled.groupby("author").cumcount().sort_values(kind="stable")
    return texts.loc[sorted(turns.index[:limit])]


def _label(
    texts: pd.DataFrame, attribute: str, side: Sequence[Path], settings: Probed
) -> pd.Series:
    table = pd.concat(map(pd.read_parquet, side), ignore_index=True) if side else None
    by = {"ses": labels.by_ses, "domain": labels.by_domain}.get(attribute, labels.by_attribute)
    return by(texts, table, settings)


def _sizes(everyone: pd.DataFrame, grouped: pd.DataFrame, used: pd.DataFrame) -> list[Row]:
    counts = used["label"].value_counts()
    rows = [
        {"group": label, "authors": own["author"].nunique(), "texts": len(own)}
        | {"texts_used": int(counts.get(label, 0))}
        for label, own in grouped.groupby("label")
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
        labelled = texts.assign(label=_label(texts, attribute, side, settings))
        grouped = labels.keep_largest(labelled, settings["max_classes"])
    except Unsupported as reason:
        write_unsupported(output, reason, pa.schema((name, pa.string()) for name in COLUMNS))
        return {table: [{"note": not_run(reason)}] for table in ("groups", "group_domains")}
    used = spread_sample(grouped, settings["max_texts"], seed)
    used[COLUMNS].to_parquet(output, index=False)
    return {"groups": _sizes(texts, grouped, used), "group_domains": _domains(grouped)}
