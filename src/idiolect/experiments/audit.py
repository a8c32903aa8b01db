"""The counts of a corpus, and what would let a model score without knowing anything of style."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import roc_auc_score

from idiolect.corpus.funnel import BOTS, OWN_REPEATS, SHARED_REPEATS
from idiolect.evaluation.rows import Row
from idiolect.experiments.base import (
    CorpusPlan,
    Experiment,
    Job,
    Request,
    Step,
    Table,
)
from idiolect.files import read_json
from idiolect.frames import read_frame
from idiolect.report.claims import Rows
from idiolect.report.findings import (
    LEAKS,
    Finding,
    Summary,
    listed,
)


def _job(corpus: CorpusPlan) -> Job:
    inputs = {"corpus": corpus.texts, "splits": corpus.splits, "pairs": corpus.pairs}
    return Job(inputs | {"funnel": corpus.file(FUNNEL.rows_file)})


COUNTS = "corpora/{corpus}/{table}.json"  # the rules that prepare a corpus write the first three
FUNNEL = Table(
    "funnel",
    "Texts and authors left after each step of cleaning and filtering.",
    rows=COUNTS,
    text_columns=["step"],
    counts=["texts_dropped", "texts_changed"],
    about_data=True,
)
PAIRS = Table(
    "pairs",
    "The pairs of texts in each split, by whether they share an author and a domain.",
    rows=COUNTS,
    about_data=True,
)
PRICES = Table(
    "prices",
    "The records in each source of prices, by what became of their price. "
    "An item that is listed again counts as repeated, and gets its median price.",
    rows="corpora/{corpus}/prices/{part}.json",
    each=lambda corpus: [{"part": part} for part in corpus.price_parts],
    hidden_labels=["part"],
    text_columns=["source"],
    about_data=True,
)
AUDIT = Table(
    "audit",
    "What could let a model recognise an author without any style. Near copies share half of "
    "their three-word sequences. A signature is an ending that half of an author's texts have. A "
    "likely bot opens half of its texts with the same words, or half of them are near copies.",
    rows=COUNTS,
    about_data=True,
    counts=["found"],
)
EXPERIMENT = Experiment(
    [FUNNEL, AUDIT, PAIRS, PRICES],
    [Step("audit_corpus", _job, [AUDIT], memory_mb=Request(4000, 2000), minutes=Request(30, 10))],
    always=True,
)


HASHES, SHINGLE_WORDS = 48, 3
LEAST_OVERLAP = 0.5  # the share of two texts' shingles that both have


def _signatures(texts: pl.Series) -> NDArray[np.uint32]:
    words = texts.str.to_lowercase().str.extract_all(r"\w+|^\W+$")
    lengths = words.list.len().to_numpy().astype(np.int64)
    hashes, ends = words.explode(empty_as_null=False).hash().to_numpy(), np.cumsum(lengths)
    room, shingles = np.repeat(ends, lengths) - np.arange(len(hashes)), hashes.copy()
    for step in range(1, SHINGLE_WORDS):
        shingles = shingles * np.uint64(1_000_003) + np.roll(hashes, -step) * (room > step)
    factors = np.random.default_rng(0).integers(1 << 63, size=HASHES, dtype=np.uint64) * 2 + 1
    smallest = [np.minimum.reduceat(shingles * factor, ends - lengths) for factor in factors]
    return np.asarray(np.stack(smallest, axis=1) >> 16, np.uint32)


def near_copy_groups(batches: Iterable[pl.Series]) -> NDArray[np.int32]:
    """A number for each text, which its near copies share, by MinHash. No text may be empty."""
    signatures = np.concatenate([*map(_signatures, batches)])
    links = []
    for band in signatures.view(np.uint64).T:
        _, firsts, bucket = np.unique(band, return_index=True, return_inverse=True)
        later = np.flatnonzero(firsts[bucket] != np.arange(len(band)))
        first = firsts[bucket[later]]
        alike = (signatures[later] == signatures[first]).mean(axis=1) >= LEAST_OVERLAP
        links.append(np.stack([later[alike], first[alike]]))
    ends, size = np.hstack(links), len(signatures)
    graph = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (size, size))
    return np.asarray(connected_components(graph, directed=False)[1])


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

    same_author, both = pairs("author"), pairs("author", "domain")
    others = len(texts) * (len(texts) - 1) - same_author
    return (1 + both / same_author - (pairs("domain") - both) / others) / 2


def audit_rows(corpus: Path, splits: Path, pairs: Path, funnel: list[Row]) -> list[Row]:
    texts = _marks(corpus).join(read_frame(splits).set_index("author"), on="author")
    test = read_frame(pairs, filters=[("split", "==", "test")])
    positives, copies = test[test["same_author"]], texts.groupby("group")
    a, b = (texts.loc[positives[side]].reset_index() for side in "ab")
    dropped = {row["step"]: row["texts_dropped"] for row in funnel}
    removed = {
        "copies of an author's own text": OWN_REPEATS,
        "texts that several authors posted": SHARED_REPEATS,
        "texts by known bots": BOTS,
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


def audit_corpus(corpus: Path, splits: Path, pairs: Path, funnel: Path) -> list[Row]:
    return audit_rows(corpus, splits, pairs, read_json(funnel))


def _findings(rows: Rows) -> Iterator[Finding]:
    left = [row for row in rows if row["state"] == "in the data" and int(row["found"])]
    largest = sorted(left, key=lambda row: -float(row["share"]))[:2]
    counts = [
        f"{row['check']} ({int(row['found']):,} of {int(row['of']):,} {row['unit']})"
        for row in largest
    ]
    sentence = (
        "The corpus was searched for things that give an author away without any style. The "
        f"commonest {'are' if len(counts) > 1 else 'is'} {listed(counts)}."
    )
    clean = "A search found no near copies, signatures, bots or texts that name their author."
    yield Finding(sentence if largest else clean, None, rows[:1])


FINDINGS = [Summary(LEAKS, "audit", _findings)]
