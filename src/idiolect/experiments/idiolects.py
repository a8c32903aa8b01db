"""How distinctive and consistent authors are: Tables 5, 11, 14 and 15, and Figures 2 to 4."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, cycle
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from scipy.stats import spearmanr

from idiolect.config.schema import Positive, Several
from idiolect.corpus.words import first_tokens, without_name
from idiolect.evaluation.geometry import Vectors
from idiolect.evaluation.geometry import score_authors as scores_of_authors
from idiolect.evaluation.rows import Row, not_run, notes, training_behind, with_interval
from idiolect.evaluation.seeds import mean_over_seeds
from idiolect.experiments.base import (
    AUTHOR_SCORES,
    CorpusPlan,
    Experiment,
    Job,
    Plot,
    Request,
    Section,
    Step,
    Table,
)
from idiolect.frames import read_frame
from idiolect.methods.folder import Description, read_description
from idiolect.report.claims import (
    ZHU_JURGENS,
    Claim,
    Estimate,
    Headline,
    Rows,
    Test,
    Tests,
)
from idiolect.report.figures import COLOURS, DASHES, numbers, say

if TYPE_CHECKING:
    from matplotlib.figure import Figure, FigureBase


class Settings(TypedDict):
    draws: Positive
    fixed_texts: Several


TEXT_SCORES = "analyses/{corpus}/texts/{model}.parquet"


def compared(corpus: CorpusPlan) -> list[str]:
    """The models whose authors are scored, with the analysed one first."""
    listed = corpus.settings["analysed"]["compared"]
    joining = [name for name in corpus.users_models if name in corpus.embedders]
    wanted = [corpus.analysed, *listed, *joining]
    return corpus.among_trained(wanted, corpus.embedders, "analysed.compared")


def _check(corpus: CorpusPlan) -> None:
    compared(corpus)
    if "idiolects" in corpus.experiments:
        corpus.with_seeds(corpus.analysed)  # the rules know only the models that are planned by now


def _scoring(corpus: CorpusPlan, model: str) -> Job:
    return Job(
        {"folder": corpus.model_folder(model), "embeddings": corpus.embeddings(model)},
        # Every model is shown the same draws.
        {"settings": corpus.settings["idiolects"], "seed": corpus.seed("idiolects")},
    )


def _describing(corpus: CorpusPlan) -> Job:
    repeats = corpus.with_seeds(corpus.analysed)[1:]
    models = [*compared(corpus), *repeats]
    return Job(
        {
            "corpus": corpus.texts,
            "folders": [corpus.model_folder(model) for model in models],
            "authors": [corpus.file(AUTHOR_SCORES, model=model) for model in models],
            "texts": [corpus.file(TEXT_SCORES, model=model) for model in models],
        },
        {"models": models, "repeats": len(repeats)},
    )


TABLES = [
    Table(
        "idiolects",
        "Mean distinctiveness and consistency of the test authors, and their rank "
        "correlation. Random groups have the authors' sizes, and the excess is consistency "
        "less theirs. The fixed columns use the same number of texts for everyone.",
    ),
    Table(
        "distinctive_texts",
        "The most and the least distinctive text under each model (Tables 5, 14).",
    ),
    Table(
        "model_agreement",
        "Whether two models rank the test authors alike (Table 11).",
        text_columns=["other_model"],
    ),
    Table(
        "consistent_authors",
        "Texts by the most and the least consistent author under each model (Table 15).",
    ),
    Table(
        "author_scores",
    ),
]
EXPERIMENT = Experiment(
    TABLES,
    [
        Step(
            "score_authors",
            _scoring,
            files={"authors": AUTHOR_SCORES, "texts": TEXT_SCORES},
            memory_mb=Request(4000, 1500),
            minutes=Request(30, 15),
        ),
        Step("describe_idiolects", _describing, TABLES, memory_mb=Request(8000)),
    ],
    [
        Plot(
            "joint",
            "author_scores",
            "Each test author's distinctiveness against her consistency (Figure 2).",
        ),
        Plot(
            "joint_by_model",
            "author_scores",
            "Distinctiveness against consistency, under each model (Figure 3).",
        ),
        Plot(
            "distributions",
            "author_scores",
            "The distributions of distinctiveness and of consistency (Figure 4).",
        ),
    ],
    sections={"idiolects": Section(Settings)},
    check=_check,
    uses_analysed_model=True,
)


EXCERPT_TOKENS, TEXTS_SHOWN = 100, 2
SURE = 1 - 1e-9
CONTACTS = re.compile(r"[\w.+-]*@\w[\w.-]*\w|\bu/[\w-]+|\+?\(?\d(?:[ ().-]{0,2}\d){6,}")
MEANS = (
    "distinctiveness",
    "consistency",
    "random_group",
    "consistency_fixed",
    "random_group_fixed",
)


def read_embeddings(path: Path) -> tuple[pd.DataFrame, Vectors]:
    """Group by group into one array, so that the vectors are in memory only once."""
    file = pq.ParquetFile(path)
    width = file.schema_arrow.field("vector").type.list_size
    vectors, start = np.empty((file.metadata.num_rows, width), np.float32), 0
    for group in range(file.num_row_groups):
        flat = file.read_row_group(group, ["vector"])["vector"].combine_chunks().flatten()
        rows = flat.to_numpy().reshape(-1, width)
        vectors[start : start + len(rows)] = rows
        start += len(rows)
    return read_frame(path, columns=["text_id", "author"]), vectors


def score_authors(
    folder: Path,
    embeddings: Path,
    authors: Path,
    texts: Path,
    settings: Mapping[str, int],
    seed: int,
) -> None:
    threshold = read_description(folder).threshold
    by_author, by_text = scores_of_authors(*read_embeddings(embeddings), threshold, settings, seed)
    by_author.to_parquet(authors, index=False)
    by_text.to_parquet(texts, index=False)


@dataclass(frozen=True)
class Scored:
    name: str
    model: Description
    authors: pd.DataFrame
    texts: pd.DataFrame


def excerpt(text: str, author: str) -> str:
    """About what the model read, less its author's name, addresses, handles and phone numbers."""
    whole = without_name(CONTACTS.sub("[removed]", text), author, "[removed]")
    start = first_tokens(whole, EXCERPT_TOKENS)
    return start if start == whole else f"{start} …"


def rank_correlation(a: pd.Series, b: pd.Series) -> tuple[Row, str | None]:
    """Spearman's rho over the authors that have both scores, or why there is none."""
    # Rounded, or the noise in a mean of draws would break its ties.
    both = pd.concat([a, b], axis=1).dropna().round(9).to_numpy().T
    if both.shape[1] < 3 or any(len(set(scores)) < 2 for scores in both):
        return {"spearman": None, "p": None}, "no correlation: too few authors differ in a score"
    result = spearmanr(*both)
    # Fisher's transformation, with the variance that Fieller, Hartley and Pearson give for ranks.
    error = (1.06 / max(both.shape[1] - 3, 1e-9)) ** 0.5
    spread = with_interval("spearman", np.arctanh(np.clip(result.statistic, -SURE, SURE)), error)
    row = {name: float(np.tanh(value)) for name, value in spread.items()}
    return row | {"spearman": float(result.statistic), "p": float(result.pvalue)}, None


def _summary(scored: Scored) -> Row:
    authors = scored.authors
    correlation, remark = rank_correlation(authors["distinctiveness"], authors["consistency"])
    row = {"model": scored.name, "authors": len(authors), **authors[list(MEANS)].mean().to_dict()}
    excess = authors["consistency"] - authors["random_group"]
    for name, values in {"distinctiveness": authors["distinctiveness"], "excess": excess}.items():
        row |= with_interval(name, values.mean(), values.sem())
    row["authors_fixed"] = int(authors["consistency_fixed"].count())
    return row | correlation | training_behind(scored.model, remark)


def _agreement(models: Sequence[Scored]) -> Iterator[Row]:
    for measure in ("distinctiveness", "consistency"):
        for a, b in combinations(models, 2):
            correlation, remark = rank_correlation(a.authors[measure], b.authors[measure])
            first, second = training_behind(a.model), training_behind(b.model, remark)
            yield (
                {"measure": measure, "model": a.name, "other_model": b.name, **correlation}
                | {"train_pairs": first["train_pairs"], "other_train_pairs": second["train_pairs"]}
                | {"note": notes(*dict.fromkeys([first["note"], second["note"]]))}
            )
    if len(models) == 1:
        yield {"model": models[0].name, "note": not_run("only one model is compared")}


def _extremes(table: pd.DataFrame, score: str) -> dict[str, Row]:
    """Empty if all tie: an arbitrary pick would pass for a finding."""
    if table[score].nunique() < 2:
        return {}
    ends = {"most": table[score].idxmax(), "least": table[score].idxmin()}
    return {end: table.loc[[row]].to_dict("records")[0] for end, row in ends.items()}


def _distinctive_texts(scored: Scored, corpus: Path) -> Iterator[Row]:
    ends = _extremes(scored.texts, "distinctiveness")
    for end, row in ends.items():
        found = read_frame(corpus, filters=[("text_id", "==", row["text_id"])]).iloc[0]
        ties = int((scored.texts["distinctiveness"] == row["distinctiveness"]).sum())
        yield (
            {"model": scored.name, "extreme": end, "distinctiveness": row["distinctiveness"]}
            | {"text": excerpt(found["text"], found["author"])}
            | training_behind(scored.model, f"one of {ties} that tie" if ties > 1 else None)
        )
    if not ends:
        yield {"model": scored.name} | training_behind(scored.model, not_run("all texts tie"))


def _consistent_authors(scored: Scored, corpus: Path) -> Iterator[Row]:
    # With any number of texts, the most consistent author would be one who wrote only two.
    score = (
        "consistency_fixed" if scored.authors["consistency_fixed"].count() > 1 else "consistency"
    )
    ends = _extremes(scored.authors, score)
    for end, row in ends.items():
        written = read_frame(corpus, columns=["text"], filters=[("author", "==", row["author"])])
        for text in written["text"][:TEXTS_SHOWN]:
            yield (
                {"model": scored.name, "extreme": end, "consistency": row[score]}
                | {"text": excerpt(text, row["author"])}
                | training_behind(scored.model)
            )
    if not ends:
        yield {"model": scored.name} | training_behind(scored.model, not_run("all authors tie"))


def _points(scored: Scored) -> list[Row]:
    scores = scored.authors[["distinctiveness", "consistency", "random_group"]]
    behind = training_behind(scored.model)
    return [{"model": scored.name} | row | behind for row in scores.to_dict("records")]


def idiolect_tables(
    models: Sequence[Scored], corpus: Path, repeats: Sequence[Scored] = ()
) -> dict[str, list[Row]]:
    """`repeats` are further seeds of the first model. No table names an author."""
    first = mean_over_seeds([*map(_summary, [models[0], *repeats])], *MEANS, "excess", "spearman")
    return {
        "idiolects": [first, *map(_summary, models[1:])],
        "model_agreement": list(_agreement(models)),
        "distinctive_texts": [row for model in models for row in _distinctive_texts(model, corpus)],
        "consistent_authors": [
            row for model in models for row in _consistent_authors(model, corpus)
        ],
        "author_scores": [row for model in models for row in _points(model)],
    }


def describe_idiolects(
    corpus: Path,
    folders: list[Path],
    authors: list[Path],
    texts: list[Path],
    models: list[str],
    repeats: int,
) -> dict[str, list[Row]]:
    """The last `repeats` of the models are further seeds of the first."""
    scored = [
        Scored(name, read_description(folder), read_frame(by_author), read_frame(by_text))
        for name, folder, by_author, by_text in zip(models, folders, authors, texts, strict=True)
    ]
    distinct = len(scored) - repeats
    return idiolect_tables(scored[:distinct], corpus, scored[distinct:])


MOST_DOTS = 3000  # more authors than this are binned


def joint_panel(figure: FigureBase, rows: pd.DataFrame) -> None:
    authors, model = numbers(rows, "distinctiveness", "consistency"), rows["model"].iloc[0]
    if authors.empty:
        say(figure.subplots(), f"{model}: no test author has two texts")
        return
    x, y = authors["distinctiveness"], authors["consistency"]
    grid = figure.add_gridspec(2, 2, width_ratios=(5, 1), height_ratios=(1, 5))
    main = figure.add_subplot(grid[1, 0], xlabel="Distinctiveness", ylabel="Consistency")
    top, side = (
        figure.add_subplot(grid[0, 0], sharex=main),
        figure.add_subplot(grid[1, 1], sharey=main),
    )
    if len(authors) > MOST_DOTS:
        cells = main.hexbin(x, y, gridsize=40, cmap="viridis", mincnt=1, linewidths=0.1)
        figure.colorbar(cells, ax=side, label="Authors")
    else:
        main.scatter(x, y, 10, COLOURS[0], alpha=0.6, lw=0)
    bins = min(40, max(8, round(len(authors) ** 0.5)))
    top.hist(x, bins, color=COLOURS[0], alpha=0.6)
    side.hist(y, bins, color=COLOURS[0], alpha=0.6, orientation="horizontal")
    main.ticklabel_format(useOffset=False)
    for margin in (top, side):
        margin.set_axis_off()
    varied = min(x.nunique(), y.nunique()) > 1
    rho = f", Spearman's \u03c1 = {x.corr(y, 'spearman'):.2f}" if varied else ""
    top.set_title(f"{model}\n{len(authors):,} authors{rho}", fontsize=9)


def draw_joint(figure: Figure, rows: pd.DataFrame) -> pd.DataFrame:
    figure.set_size_inches(4, 4.2)
    of_model = rows[rows["model"] == rows["model"].iloc[0]]
    joint_panel(figure, of_model)
    return of_model


def draw_joint_by_model(figure: Figure, rows: pd.DataFrame) -> None:
    models = rows.groupby("model", sort=False)
    across = min(2, len(models))
    down = math.ceil(len(models) / across)
    figure.set_size_inches(3.5 * across, 3.4 * down + 0.4)
    panels = figure.subfigures(down, across, squeeze=False).flat
    for panel, (_, of_model) in zip(panels, models, strict=False):
        joint_panel(panel, of_model)


def draw_distributions(figure: Figure, rows: pd.DataFrame) -> None:
    figure.set_size_inches(5.5, 5)
    for axes, measure in zip(figure.subplots(2), ("distinctiveness", "consistency"), strict=True):
        scored = numbers(rows, measure)
        if scored.empty:
            say(axes, "no test author has two texts")
            continue
        models = scored.groupby("model", sort=False)
        chance = numbers(rows[rows["model"] == rows["model"].iloc[0]], "random_group")
        pooled = [*scored[measure], *(chance["random_group"] if measure == "consistency" else [])]
        edges = np.histogram_bin_edges(pooled, min(50, max(15, round(models.size().max() ** 0.5))))

        def shares(values: pd.Series, edges: np.ndarray = edges) -> np.ndarray:
            return np.asarray(100 * np.histogram(values, edges)[0] / len(values))

        if measure == "consistency":
            label = f"random groups, {chance['model'].iloc[0]}"
            axes.stairs(shares(chance["random_group"]), edges, fill=True, color="0.85", label=label)
        for (model, of_model), colour, dashes in zip(models, cycle(COLOURS), cycle(DASHES)):
            axes.stairs(
                shares(of_model[measure]), edges, color=colour, ls=dashes, lw=1.5, label=model
            )
        axes.set(xlabel=measure.capitalize(), ylabel="Test authors (%)")
    handles = figure.axes[-1].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=3, fontsize=8)


def _measure(column: str, label: str, rows: Rows, above: float, below: float = math.inf) -> Tests:
    """The analysed model decides."""
    for row in (row for row in rows if row is rows[0] or row.get(f"{column}_low")):
        estimate = Estimate.of(row, column)
        yield (
            Test(
                f"{label}, measured with {row['model']}",
                estimate,
                above,
                below,
                counts=row is rows[0],
            ),
            row,
        )
    yield Headline([Estimate.of(rows[0], column).value])


CLAIMS = [
    Claim(
        "Authors are distinctive",
        ZHU_JURGENS,
        "On average, the model tells an author's text apart from those of more than 70% of the "
        "other authors. The paper has 80%.",
        ("idiolects", "distinctive_texts"),
        ("distributions",),
        partial(_measure, "distinctiveness", "distinctiveness", above=0.7),
        needs="add `idiolects` to `experiments`",
        headline="mean distinctiveness",
        published="0.8",
    ),
    Claim(
        "Authors are consistent",
        ZHU_JURGENS,
        "The vectors of an author's texts lie much closer together than those of as many texts "
        "drawn at random: their consistency (the paper's conicity) is higher by more than 0.2. The "
        "paper has 0.8 against 0.4.",
        ("idiolects", "consistent_authors"),
        (),
        partial(_measure, "excess", "consistency minus that of random texts", above=0.2),
        needs="add `idiolects` to `experiments`",
        headline="consistency less that of random groups",
        published="0.4",
    ),
    Claim(
        "Distinctiveness and consistency are independent",
        ZHU_JURGENS,
        "Across authors, the rank correlation of the two lies within 0.2 of zero. The paper has "
        "0.08 on Amazon and 0.11 on Reddit.",
        ("idiolects", "model_agreement"),
        ("joint", "joint_by_model"),
        partial(_measure, "spearman", "Spearman's correlation", above=-0.2, below=0.2),
        needs="add `idiolects` to `experiments`",
        headline="Spearman's correlation of the two",
        published="0.078",
    ),
]
