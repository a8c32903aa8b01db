"""The CSV of a table, which every other form of it is drawn from."""

from pathlib import Path

import pandas as pd


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{cell}"
    return cell


def write_table(table: pd.DataFrame, path: Path) -> None:
    table.map(_as_text).to_csv(path, index=False, float_format="%.6f", lineterminator="\n")


def read_table(path: Path) -> pd.DataFrame:
    """Every cell as written, so that a corpus called `NA` or `007` stays that."""
    return pd.read_csv(path, dtype=str, keep_default_na=False)
