"""Whether an author's texts of one year find hers of earlier years."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
import pandas as pd

from idiolect.config.schema import Positive, Several
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, notes
from idiolect.experiments.base import (
    CorpusPlan,
    Experiment,
    Job,
    Plot,
    Request,
    Section,
    Step,
    Table,
)
from idiolect.experiments.population import (
    PUBLISHED,
    ROWS,
    WILSON,
    best_fingerprint,
    finds_authors,
    fingerprinting,
    measured,
    shares_found,
)
from idiolect.fingerprints.documents import Documents, Writing
from idiolect.fingerprints.methods import Method, given_method
from idiolect.fingerprints.similarity import Similarity, accuracy_over_seeds, rank_of_target
from idiolect.fingerprints.vectors import Fingerprints
from idiolect.report.claims import (
    PERIFANOS,
    Claim,
    Estimate,
    Rows,
)
from idiolect.report.figures import curves, method_legend, numbers
from idiolect.report.findings import (
    HOW_STABLE,
    Bar,
    Finding,
    Summary,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Settings(TypedDict):
    min_texts: Positive
    max_authors: Several


def _job(corpus: CorpusPlan, method: str) -> Job:
    k = corpus.settings["fingerprints"]["top_k"]
    return fingerprinting(corpus, method, settings=corpus.settings["stability"], k=k)


TABLE = Table(
    "stability",
    "Finding an author's texts of an earlier year from those of a later one, among all "
    "authors' texts of that year, or of any earlier year. The median words are those of an "
    f"author's year. {WILSON}",
    rows=ROWS,
    each=measured,
    published=PUBLISHED,
)
EXPERIMENT = Experiment(
    [TABLE],
    [Step("match_years", _job, [TABLE], memory_mb=Request(8000), minutes=Request(60, 600))],
    [
        Plot(
            "stability",
            "stability",
            "How often a year of an author's writing finds her own earlier year among all the "
            "authors', by the number of years between the two.",
        )
    ],
    sections={"stability": Section(Settings)},
    builds_on=["population"],
)


ANY_GAP = 0


def _years_of(writing: Writing, settings: Settings) -> Documents:
    dated = writing.by_first(min(settings["max_authors"], writing.held_out)).dropna(subset="time")
    if dated.empty and writing.held_out:
        raise Unsupported("the texts have no dates")
    dated = dated.assign(year=dated["time"].dt.year)
    sizes = dated.groupby(["author", "year"])["year"].transform("size")
    documents = writing.documents(dated[sizes >= settings["min_texts"]], "year")
    if documents.keys["author"].is_unique:
        raise Unsupported(f"no author has {settings['min_texts']} texts in each of two years")
    return documents


def queries(prints: Fingerprints, keys: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Each year's rank among all earlier years, and among the one year at each gap before it."""
    authors, years = keys["author"].to_numpy(), keys["year"].to_numpy()
    later = np.flatnonzero(keys["year"] > keys.groupby("author")["year"].transform("min"))
    for rows, scores in Similarity(prints).blocks(later):
        gaps, same = years[rows, None] - years, authors[rows, None] == authors
        for gap in [ANY_GAP, *np.unique(gaps[same & (gaps > 0)])]:
            allowed = gaps > 0 if gap == ANY_GAP else gaps == gap
            targets = same & allowed
            found = {
                "gap": gap,
                "author": authors[rows],
                "rank": rank_of_target(np.where(allowed, scores, -np.inf), targets),
                "candidates": allowed.sum(axis=1),
                "targets": targets.sum(axis=1),
            }
            yield pd.DataFrame(found)[targets.any(axis=1)]


def stability_rows(writing: Writing, method: Method, settings: Settings, k: int) -> list[Row]:
    try:
        documents = _years_of(writing, settings)
        seeds = [
            pd.concat(queries(fit(documents), documents.keys))
            for fit in method.with_seeds(documents)
        ]
    except Unsupported as reason:
        return [{"years_before": "any", "note": notes(method.note, not_run(reason))}]
    return [
        {
            "years_before": str(gap or "any"),
            "authors": at_gap["author"].nunique(),
            "queries": len(at_gap),
            "candidates": round(at_gap["candidates"].mean()),
            "median_words": round(np.median(documents.words)),
            **accuracy_over_seeds(
                [asked["rank"][asked["gap"] == gap].to_numpy() for asked in seeds],
                k,
                at_gap["author"].nunique(),
            ),
            "chance": (at_gap["targets"] / at_gap["candidates"]).mean(),
            "note": method.note,
        }
        for gap, at_gap in seeds[0].groupby("gap")
    ]


def match_years(
    texts: Path, authors: Path, encoder: list[Path], method: dict[str, Any], **settings: Any
) -> list[Row]:
    return stability_rows(Writing(texts, authors), given_method(method, encoder), **settings)


def draw_stability(figure: Figure, rows: pd.DataFrame) -> None:
    figure.set_size_inches(7, 3.6)
    gaps = numbers(rows, "years_before", "chance")
    axes = figure.subplots()
    curves(axes, gaps if len(gaps) else rows, "years_before", "top_1", [*rows["method"].unique()])
    if len(chance := gaps.drop_duplicates("years_before")):
        axes.plot(chance["years_before"], chance["chance"], ":", color="0.4", label="chance")
    axes.set(xlabel="Years between the query and the candidates", ylabel="Top-1")
    axes.locator_params("x", integer=True, min_n_ticks=1)
    method_legend(figure)


def _findings(rows: Rows) -> Iterator[Finding]:
    best, top_1 = best_fingerprint([row for row in rows if row["years_before"] == "any"])
    gaps = [row for row in rows if row["method"] == best["method"]]
    bars = [
        Bar(label, Estimate.of(row, "top_1"))
        for gap, label in {"1": "the year before", "5": "five years before"}.items()
        for row in gaps
        if row["years_before"] == gap
    ]
    yield Finding(
        "A year of an author's writing was compared with every author's earlier years. In "
        f"{top_1.value:.0%} of {int(best['queries']):,} cases the nearest is one of her own. This "
        f"is with the best method, “{best['method']}”.",
        shares_found([Bar("any earlier year", top_1), *bars], best),
        [best],
    )


FINDINGS = [Summary(HOW_STABLE, "stability", _findings)]
CLAIMS = [
    Claim(
        "PV-DM finds style stable over the years",
        PERIFANOS,
        "With PV-DM, the nearest fingerprint to a year of an author's writing, among all authors' "
        "earlier years, is her own in more than 70% of cases. The paper has nearly 80%.",
        ("stability",),
        ("stability",),
        partial(finds_authors, 0.7),
        needs="use dated texts of several years, with `stability` in `experiments`",
        headline="share of years whose nearest earlier year is the author's own",
        published="near 0.8",
    ),
]
