"""Which columns a table shows to people, and how their cells are written."""

import re
from dataclasses import dataclass

import pandas as pd

from idiolect.report.captions import caption

WORDS = {"f1": "F1", "auc": "AUC", "holm": "(Holm)", "p": "p", "a": "A", "b": "B"} | {
    name: name.upper() for name in ("mrr", "ami", "eer")
}
# Names and texts stay as they are, even if they look like numbers.
LABELS = (
    *("corpus", "model", "other_model", "step", "split", "source", "encoder", "tokenizer", "shift"),
    *("attribute", "group", "group_a", "group_b", "text", "note"),
    *("method", "words", "check", "author", "neighbour", "nearest"),
)
SETTINGS = ("same_margin", "different_margin", "alpha", "mask_rate", "learning_rate")
CSV_ONLY = ("threshold",)
NUMBER = r"-?\d+(\.\d+)?(e[+-]\d+)?"


@dataclass(frozen=True)
class Layout:
    caption: str
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]


def _heading(column: str) -> str:
    first, *rest = column.split("_")
    return " ".join([WORDS.get(first, first.capitalize()), *(WORDS.get(w, w) for w in rest)])


def _cell(row: dict[str, str], column: str) -> str:
    cell = row[column]
    if column in LABELS or column.startswith("published") or not re.fullmatch(NUMBER, cell):
        return cell
    if cell.isdigit():
        return f"{int(cell):,}"
    if column in ("p", "p_holm", *SETTINGS):
        return f"{float(cell):.3g}"
    low, high = (row.get(column + end) for end in ("_low", "_high"))
    return f"{float(cell):.3f}" + (
        f" [{float(low):.3f}, {float(high):.3f}]" if low and high else ""
    )


def lay_out(name: str, table: pd.DataFrame) -> Layout:
    columns = [
        column
        for column in table.columns
        if not column.endswith(("_low", "_high"))
        and column not in CSV_ONLY
        and (table[column] != "").any()
    ]
    return Layout(
        caption(name, "published_on" in columns),
        list(map(_heading, columns)),
        [
            name not in LABELS and table[name].str.fullmatch(f"({NUMBER})?").all()
            for name in columns
        ],
        [[_cell(row, column) for column in columns] for row in table.to_dict("records")],
    )
