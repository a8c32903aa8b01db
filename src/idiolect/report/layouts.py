"""How each table is captioned and which columns it shows."""

from dataclasses import dataclass

import pandas as pd

CAPTIONS = {
    "verification": "Authorship verification on test authors (Table 1 of Zhu & Jurgens, 2021), "
    "with 95% intervals bootstrapped over authors.",
    "funnel": "Texts and authors left after each step of cleaning and filtering.",
    "pairs": "Pairs reached in each split, by author and domain.",
    "prices": "Product records in each metadata file, by what became of their price.",
}
HEADINGS = {"f1": "F1", "auc": "AUC"}
LABELS = ("corpus", "model", "step", "split", "source", "encoder", "note")
CSV_ONLY = ("threshold",)


@dataclass(frozen=True)
class Layout:
    caption: str
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]


def _cell(row: dict[str, str], column: str) -> str:
    if column in LABELS:
        return row[column]
    if f"{column}_low" in row:
        value, low, high = (float(row[column + end]) for end in ("", "_low", "_high"))
        return f"{value:.3f} [{low:.3f}, {high:.3f}]"
    return f"{int(row[column]):,}"


def lay_out(name: str, table: pd.DataFrame) -> Layout:
    columns = [
        column
        for column in table.columns
        if not column.endswith(("_low", "_high"))
        and column not in CSV_ONLY
        and (table[column] != "").any()
    ]
    return Layout(
        CAPTIONS[name],
        [HEADINGS.get(column, column.replace("_", " ").capitalize()) for column in columns],
        [column not in LABELS for column in columns],
        [[_cell(row, column) for column in columns] for row in table.to_dict("records")],
    )
