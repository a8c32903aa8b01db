"""Whether half of an author's texts finds the other half, among all halves."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.config.schema import Several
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
    controls: bool
    authors: list[Several]
    few_authors: Several
    dimensions: list[Several]
    texts: list[Several]


def _job(corpus: CorpusPlan, method: str) -> Job:
    return fingerprinting(
        corpus,
        method,
        settings=corpus.settings["split_half"],
        reported_authors=corpus.settings["population"]["reported_authors"],
        k=corpus.settings["fingerprints"]["top_k"],
    )


TABLE = Table(
    "split_half",
    "Finding the second half of an author's texts from the first, among all other halves. "
    "The median words are those of a half. "
    f"{WILSON}",
    rows=ROWS,
    each=measured,
    published=PUBLISHED,
)
EXPERIMENT = Experiment(
    [TABLE],
    [Step("match_halves", _job, [TABLE], memory_mb=Request(8000), minutes=Request(60, 3000))],
    [
        Plot(
            "split_half",
            "split_half",
            "How well half of an author's texts finds the other half, by the number of authors, of "
            "the fingerprints' dimensions and of texts. Bands are 95% intervals. A dashed "
            "horizontal line is a method whose dimensions are fixed.",
        )
    ],
    sections={"split_half": Section(Settings)},
    builds_on=["population"],
)


log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    authors: int
    dimension: int | None
    texts: int | None = None  # exactly so many of each author
    among_those_with: int = 0  # texts, so that one curve keeps the same authors
    halves: str = "random"
    names: str = "kept"


def partner_ranks(prints: Fingerprints) -> NDArray[np.int64]:
    """Rows 2i and 2i + 1 are one author's halves. The first is ranked against all 2n - 1 others."""
    everyone = np.arange(len(prints))
    blocks = Similarity(prints).blocks(everyone[::2])
    return np.concatenate(
        [rank_of_target(scores, everyone == rows[:, None] + 1) for rows, scores in blocks]
    )


def _texts_of(trial: Trial, writing: Writing) -> pd.DataFrame:
    if not trial.texts:
        return writing.by_first(trial.authors)
    authors = writing.authors[: writing.held_out]
    if trial.texts > trial.among_those_with:
        having = (authors["texts"] >= trial.texts).sum()
        raise Unsupported(f"{having} held-out authors have {trial.texts} texts")
    chosen = authors.index[authors["texts"] >= trial.among_those_with][: trial.authors]
    return writing.index[writing.index["author"].isin(chosen)].groupby("author").head(trial.texts)


def halves_of(trial: Trial, writing: Writing) -> Documents:
    texts = _texts_of(trial, writing)
    if trial.halves == "chronological":
        texts = texts.dropna(subset="time").sort_values(["time", "text_id"])
        if texts.empty:
            raise Unsupported("the texts have no dates")
        texts = texts[texts.duplicated("author", keep=False)]
    by_author = texts.groupby("author")["author"]
    second = by_author.cumcount() >= by_author.transform("size") // 2
    column = "text" if trial.names == "kept" else "nameless"
    return writing.documents(texts.assign(second=second), "second", column=column)


def _trials(
    writing: Writing, dimension: int | None, reported: int, settings: Settings
) -> Iterator[tuple[str, Trial]]:
    """Each with what it varies."""
    main = Trial(min(reported, writing.held_out), dimension)
    yield "protocol", main
    if settings["controls"]:
        yield "protocol", replace(main, halves="chronological")
        yield "protocol", replace(main, names="removed")
    for size in sorted({min(size, len(writing.authors)) for size in settings["authors"]}):
        yield "authors", replace(main, authors=size)
    few = replace(main, authors=min(settings["few_authors"], writing.held_out))
    for size in sorted(set(settings["dimensions"])):
        if dimension:
            yield "dimension", replace(few, dimension=size)
    if settings["dimensions"] and not dimension:
        yield "dimension", few
    counts, needed = writing.authors["texts"][: writing.held_out], few.authors / 2
    possible = [size for size in settings["texts"] if (counts >= size).sum() >= needed]
    for size in sorted(set(settings["texts"])):
        yield "texts", replace(few, texts=size, among_those_with=max(possible, default=0))


def split_half_rows(
    writing: Writing, method: Method, settings: Settings, reported_authors: int, k: int
) -> list[Row]:
    @cache
    def measure(trial: Trial) -> Row:
        if method.embeddings and trial.authors > writing.held_out:
            raise Unsupported(f"only {writing.held_out} authors are new to the style model")
        halves = halves_of(trial, writing)
        sized = method.with_dimension(trial.dimension)
        seeds = sized.with_seeds(halves) if trial == trials[0][1] else [sized]  # the claim's row
        ranks, authors = [partner_ranks(fit(halves)) for fit in seeds], len(halves) // 2
        log.info("Top-1 is %.3f in %s", np.mean(np.equal(ranks, 1)), trial)
        size = {"authors": authors, "texts_per_author": halves.keys["texts"].sum() / authors}
        size["median_words"] = round(np.median(halves.words))
        return size | accuracy_over_seeds(ranks, k, authors) | {"chance": 1 / (len(halves) - 1)}

    rows, trials = [], [*_trials(writing, method.dimension, reported_authors, settings)]
    for varied, trial in trials:
        row: Row = {"varied": varied, "halves": trial.halves, "names": trial.names}
        row |= {"dimension": trial.dimension, "authors": trial.authors}
        try:
            rows.append(row | measure(trial) | {"note": method.note})
        except Unsupported as reason:
            note = notes(method.note, not_run(reason))
            rows.append(row | {"texts_per_author": trial.texts, "note": note})
    return rows


def match_halves(
    texts: Path, authors: Path, encoder: list[Path], method: dict[str, Any], **settings: Any
) -> list[Row]:
    return split_half_rows(Writing(texts, authors), given_method(method, encoder), **settings)


VARIED = {
    "authors": ("authors", "Authors"),
    "dimension": ("dimension", "Dimensions"),
    "texts": ("texts_per_author", "Texts an author"),
}


def draw_split_half(figure: Figure, rows: pd.DataFrame) -> None:
    figure.set_size_inches(7.5, 6.8)
    methods = list(rows["method"].unique())
    k = next(iter(numbers(rows, "k")["k"]), 0)
    measures = {"top_1": "Top-1", "top_k": f"Top-{k:.0f}", "mrr": "Mean reciprocal rank"}
    for line, (measure, name) in zip(figure.subplots(3, 3), measures.items(), strict=True):
        for axes, (varied, (column, label)) in zip(line, VARIED.items(), strict=True):
            panel = rows[rows["varied"] == varied]
            curves(axes, panel, column, measure, methods)
            if ticks := sorted(set(numbers(panel, column, measure)[column])):
                axes.set_xscale("log")
                axes.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks], fontsize=7)
                axes.minorticks_off()
            sizes = set(numbers(panel, measure)["authors"])
            among = f", among {sizes.pop()} authors" if varied != "authors" and sizes else ""
            axes.set_xlabel(label + among if measure == "mrr" else "", fontsize=8)
        line[0].set_ylabel(name)
    method_legend(figure)


def _findings(rows: Rows) -> Iterator[Finding]:
    main = [row for row in rows if row["varied"] == "protocol"]
    best, top_1 = best_fingerprint(
        [row for row in main if (row["halves"], row["names"]) == ("random", "kept")] or rows
    )
    labels = {"chronological": "early and late halves", "removed": "names removed"}
    bars = [
        Bar(
            labels.get(row["halves"]) or labels.get(row["names"], "random halves"),
            Estimate.of(row, "top_1"),
        )
        for row in main
        if row["method"] == best["method"]
    ]
    yield Finding(
        "Each author's texts were split into two halves, and each half was summed up in one "
        f"vector, its fingerprint. For {top_1.value:.0%} of {int(best['authors']):,} authors, the "
        "nearest fingerprint to her first half is that of her second. This is with the best "
        f"method, “{best['method']}”.",
        shares_found(bars, best),
        [best],
    )


FINDINGS = [Summary(HOW_STABLE, "split_half", _findings)]
CLAIMS = [
    Claim(
        "PV-DM matches the halves of an author's writing",
        PERIFANOS,
        "With the paper's method, PV-DM, the nearest fingerprint to half of an author's texts is "
        "that of her other half for more than 85% of the authors. The paper finds that with 500 "
        "tweets an author or more, and less with fewer.",
        ("split_half", "population"),
        ("split_half",),
        partial(finds_authors, 0.85),
        needs="add `split_half` to `experiments`, with `pv-dm` in `fingerprints.methods`",
        headline="share of authors whose other half is nearest",
        published="above 0.85",
    ),
]
