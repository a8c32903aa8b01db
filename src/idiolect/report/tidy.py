"""The CSV of a table, which every other form of it is drawn from."""

import math
from pathlib import Path

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _written(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(float(f"{cell:.6g}"))
    # A spreadsheet would run a text that starts like a formula.
    if isinstance(cell, str) and cell.lstrip("'").startswith(FORMULA_STARTS):
        return f"'{cell}"
    return "" if cell is None else str(cell)


def _as_it_was(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def write_table(table: pd.DataFrame, path: Path) -> None:
    table.map(_written).to_csv(path, index=False, lineterminator="\n")


def read_table(path: Path) -> pd.DataFrame:
    """Every cell as text, so that a corpus called `NA` or `007` stays that."""
    return pd.read_csv(path, dtype=str, keep_default_na=False).map(_as_it_was)
