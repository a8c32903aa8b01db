"""The counts that the corpus stage keeps, gathered over a study's corpora."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from idiolect.files import read_json


def counts_table(files: Iterable[tuple[str, bool, Path]]) -> pd.DataFrame:
    """`files` gives each corpus's name, whether it is simulated, and a JSON list of rows."""
    return pd.DataFrame(
        {"corpus": corpus, **row, "note": "simulated data" if simulated else ""}
        for corpus, simulated, path in files
        for row in read_json(path)
    )
