"""The fingerprint stage's input, made from a few texts."""

from datetime import datetime
from random import Random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.corpus.database import Limits
from idiolect.corpus.schema import CORPUS
from idiolect.corpus.simulated import write_text
from idiolect.fingerprints.documents import Writing
from idiolect.fingerprints.method import Method
from idiolect.fingerprints.writing import collect_writing
from idiolect.workflow.fingerprints import FITTED
from support.project import defaults


def collect(folder, rows, splits=None, **settings):
    """`rows` are (author, text) or (author, text, year). Returns the writing and its funnel."""
    records = [
        {"text_id": number, "author": author, "text": text}
        | {"time": datetime(year[0], 1, 1) if year else None}
        for number, (author, text, *year) in enumerate(rows)
    ]
    paths = [folder / f"{name}.parquet" for name in ("cleaned", "splits", "texts", "authors")]
    pq.write_table(pa.Table.from_pylist(records, CORPUS), paths[0])
    pd.DataFrame((splits or {}).items(), columns=["author", "split"], dtype=str).to_parquet(
        paths[1]
    )
    funnel = collect_writing(
        *paths, defaults("population") | {"min_texts": 2} | settings, 0, Limits()
    )
    return Writing(*paths[2:]), funnel.rows


def simulated(authors, texts, years=(2020,)):
    random = Random(0)
    return [
        (f"a{author}", write_text(author, 0, random), year)
        for author in range(authors)
        for year in years
        for _ in range(texts)
    ]


def method(name, seed=0, **settings):
    if name not in FITTED:
        return Method(name, seed)
    return Method(
        FITTED[name], seed, defaults("author_vectors") | {"dimension": 16} | settings, name
    )
