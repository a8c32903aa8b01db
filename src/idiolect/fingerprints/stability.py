"""Whether an author's texts of one year find hers of earlier years."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, notes
from idiolect.fingerprints.documents import Documents, Writing
from idiolect.fingerprints.method import Method
from idiolect.fingerprints.ranking import accuracy, rank_of_own
from idiolect.fingerprints.similarity import Similarity
from idiolect.fingerprints.vectors import Fingerprints

if TYPE_CHECKING:
    from idiolect.config.schema import Stability

ANY_GAP = 0


def _years_of(writing: Writing, settings: Stability) -> Documents:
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
            own = same & allowed
            found = {
                "gap": gap,
                "author": authors[rows],
                "rank": rank_of_own(np.where(allowed, scores, -np.inf), own),
                "candidates": allowed.sum(axis=1),
                "own": own.sum(axis=1),
            }
            yield pd.DataFrame(found)[own.any(axis=1)]


def stability_rows(writing: Writing, method: Method, settings: Stability, k: int) -> list[Row]:
    try:
        documents = _years_of(writing, settings)
        asked = pd.concat(queries(method(documents), documents.keys))
    except Unsupported as reason:
        return [{"years_before": "any", "note": notes(method.note, not_run(reason))}]
    return [
        {
            "years_before": str(gap or "any"),
            "authors": own["author"].nunique(),
            "queries": len(own),
            "candidates": round(own["candidates"].mean()),
            **accuracy(own["rank"].to_numpy(), k, own["author"].nunique()),
            "chance": (own["own"] / own["candidates"]).mean(),
            "note": method.note,
        }
        for gap, own in asked.groupby("gap")
    ]
