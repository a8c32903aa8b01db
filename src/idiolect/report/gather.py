"""A table from its rows: labelled, with the published figures beside them, and the note last."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from idiolect.evaluation.rows import Row, notes
from idiolect.report.published import published_beside
from idiolect.report.tidy import write_table


def gather(
    rows: Iterable[Row],
    corpora: Mapping[str, Mapping[str, Any]],
    published: Sequence[Mapping[str, str]],
    output: Path,
) -> None:
    """`corpora` says of each whether it is `simulated`, and what it is to the paper's corpora."""
    complete = []
    for row in rows:
        corpus = corpora[row["corpus"]]
        note = notes("simulated data" if corpus["simulated"] else None, row.get("note"))
        figures = published_beside(row, published, corpus["nearest"], corpus["same"])
        complete.append(row | figures | {"note": note})
    # The fullest row gives the order: one that was not run lacks some columns.
    columns = dict.fromkeys(name for row in sorted(complete, key=len, reverse=True) for name in row)
    order = sorted(columns, key=lambda name: (name == "note", name.startswith("published")))
    write_table(pd.DataFrame(complete, columns=order, dtype=object), output)
