"""Tables 5, 11, 14 and 15 of Zhu & Jurgens, and the data of their Figures 2 to 4."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from idiolect.corpus.schema import read_texts
from idiolect.corpus.words import first_tokens
from idiolect.evaluation.rows import Row, not_run, notes, training_behind, with_interval
from idiolect.models.folder import Description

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


@dataclass(frozen=True)
class Scored:
    name: str
    model: Description
    authors: pd.DataFrame
    texts: pd.DataFrame


def excerpt(text: str) -> str:
    """About what the model read, less mail addresses, handles and telephone numbers."""
    whole = CONTACTS.sub("[removed]", text)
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
    texts = read_texts(corpus, [row["text_id"] for row in ends.values()])
    for end, row in ends.items():
        ties = int((scored.texts["distinctiveness"] == row["distinctiveness"]).sum())
        yield (
            {"model": scored.name, "extreme": end, "distinctiveness": row["distinctiveness"]}
            | {"text": excerpt(texts[row["text_id"]])}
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
        own = pd.read_parquet(corpus, columns=["text"], filters=[("author", "==", row["author"])])
        for text in own["text"][:TEXTS_SHOWN]:
            yield (
                {"model": scored.name, "extreme": end, "consistency": row[score]}
                | {"text": excerpt(text)}
                | training_behind(scored.model)
            )
    if not ends:
        yield {"model": scored.name} | training_behind(scored.model, not_run("all authors tie"))


def _points(scored: Scored) -> list[Row]:
    scores = scored.authors[["distinctiveness", "consistency", "random_group"]]
    behind = training_behind(scored.model)
    return [{"model": scored.name} | row | behind for row in scores.to_dict("records")]


def idiolect_tables(models: Sequence[Scored], corpus: Path) -> dict[str, list[Row]]:
    """No table names an author."""
    return {
        "idiolects": list(map(_summary, models)),
        "model_agreement": list(_agreement(models)),
        "distinctive_texts": [row for own in models for row in _distinctive_texts(own, corpus)],
        "consistent_authors": [row for own in models for row in _consistent_authors(own, corpus)],
        "author_scores": [row for own in models for row in _points(own)],
    }
