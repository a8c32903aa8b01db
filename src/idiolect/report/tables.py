"""A table's CSV, with the published figures beside ours. Every other form is drawn from it."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from idiolect.corpus.formulas import as_it_was, inert
from idiolect.corpus.words import CONTROLS
from idiolect.evaluation.rows import RESAMPLES, Row, notes


def _written(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(float(f"{cell:.6g}"))
    if isinstance(cell, str):
        return inert(re.sub(CONTROLS, "", cell))
    return "" if cell is None else str(cell)


def write_table(table: pd.DataFrame, path: Path) -> None:
    table.map(_written).rename(columns=_written).to_csv(path, index=False, lineterminator="\n")


def read_table(path: Path) -> pd.DataFrame:
    """Every cell as text, so that a corpus called `NA` or `007` stays that."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table.map(as_it_was).rename(columns=as_it_was)


def _matches(row: Row, selector: str) -> bool:
    """A selector reads `column=value|value;column=value`."""
    conditions = (condition.split("=") for condition in selector.split(";"))
    return all(str(row.get(column)) in values.split("|") for column, values in conditions)


def published_beside(row: Row, lines: Sequence[Mapping[str, str]], nearest: str, same: bool) -> Row:
    """The figures on the `nearest` of the paper's corpora; for other data, else those on Amazon.

    No corpus here is the second paper's tweets, which are not public. A line that names no corpus
    is about the row's own data, as a benchmark's is.
    """
    for corpus in ["", nearest, "twitter"] if same else ["", nearest, "amazon", "twitter"]:
        found = {
            f"published_{line['column']}": line["value"]
            for line in lines
            if line["corpus"] == corpus and _matches(row, line["rows"])
        }
        if found and not corpus:
            return found
        if found:
            name = corpus.capitalize()
            return found | {
                "published_on": name if same and corpus == nearest else f"other data ({name})"
            }
    return {}


def gather(
    rows: Iterable[Row],
    corpora: Mapping[str, Mapping[str, Any]],
    published: Sequence[Mapping[str, str]],
    output: Path,
) -> list[Row]:
    """`corpora` says of each whether it is `simulated`, and what it is to the paper's corpora.

    It returns each row's resamples, which the table leaves out.
    """
    complete, resamples = [], []
    for given in rows:
        row = {name: cell for name, cell in given.items() if not name.endswith(RESAMPLES)}
        resamples.append({name: given[name] for name in given.keys() - row.keys()})
        corpus = corpora[row["corpus"]]
        note = notes("simulated data" if corpus["simulated"] else None, row.get("note"))
        figures = published_beside(row, published, corpus["nearest"], corpus["same"])
        complete.append(row | figures | {"note": note})
    # The fullest row gives the order: one that was not run lacks some columns.
    columns = dict.fromkeys(name for row in sorted(complete, key=len, reverse=True) for name in row)
    order = sorted(columns, key=lambda name: (name == "note", name.startswith("published")))
    write_table(pd.DataFrame(complete, columns=order, dtype=object), output)
    return resamples
