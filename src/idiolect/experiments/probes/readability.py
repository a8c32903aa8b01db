"""Table 12 of Zhu & Jurgens: whether two groups differ in readability."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import textstat
from scipy.stats import mannwhitneyu

from idiolect.corpus.unsupported import require_supported
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run
from idiolect.frames import read_frame
from idiolect.progress import progress

MEASURES = {
    "ARI": textstat.automated_readability_index,
    "Coleman-Liau": textstat.coleman_liau_index,
    "Dale-Chall": textstat.dale_chall_readability_score,
    "Flesch reading ease": textstat.flesch_reading_ease,
    "Flesch-Kincaid": textstat.flesch_kincaid_grade,
    "Gunning fog": textstat.gunning_fog,
}


def holm(p_values: Sequence[float]) -> list[float]:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(map(float, adjusted))


def compare_groups(scores: pd.DataFrame, groups: Sequence[str]) -> list[Row]:
    """Medians are over texts. The test is on authors' means, as their texts are not independent."""
    a, b = (scores[scores["label"] == group] for group in groups)
    rows = [
        {"measure": measure, "group_a": groups[0], "group_b": groups[1]}
        | {"median_a": float(a[measure].median()), "median_b": float(b[measure].median())}
        | {"p": float(mannwhitneyu(*(x.groupby("author")[measure].mean() for x in (a, b))).pvalue)}
        for measure in scores.columns.drop(["author", "label"])
    ]
    sizes = {"authors": a["author"].nunique() + b["author"].nunique(), "texts": len(a) + len(b)}
    adjusted = holm([row["p"] for row in rows])
    return [row | {"p_holm": p} | sizes for row, p in zip(rows, adjusted, strict=True)]


def readability_rows(groups: Path) -> list[Row]:
    """Of more than two groups, the two with the most authors are compared."""
    try:
        require_supported(groups)
        texts = read_frame(groups)
        largest = sorted(texts.groupby("label")["author"].nunique().nlargest(2).index)
        if len(largest) < 2:
            raise Unsupported("`probed.max_texts` leaves only one group")
    except Unsupported as reason:
        return [{"note": not_run(reason)}]
    texts, scores = texts[texts["label"].isin(largest)], []
    with progress("Measuring", "texts", len(texts)) as counter:
        for text in texts["text"]:
            scores.append({name: measure(text) for name, measure in MEASURES.items()})
            counter.update()
    scored = texts[["author", "label"]].join(pd.DataFrame(scores, texts.index))
    return compare_groups(scored, ["low", "high"] if largest == ["high", "low"] else largest)
