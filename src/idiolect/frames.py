"""Reading a Parquet file as a data frame."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa


def read_frame(path: Path, **selection: Any) -> pd.DataFrame:
    """`selection` is the `columns` and `filters` of `pandas.read_parquet`.

    Given a path, pandas lends Arrow a Python file. An Arrow thread that still holds its bytes when
    Python exits waits for the interpreter for ever, and the process never ends.
    """
    with pa.OSFile(str(path)) as file:
        return pd.read_parquet(file, **selection)  # noqa: TID251
