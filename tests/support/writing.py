"""The fingerprint stage's input, made from a few texts."""

from datetime import datetime
from random import Random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.corpus.schema import CORPUS
from idiolect.corpus.simulated import write_text
from idiolect.experiments.population import FITTED
from idiolect.fingerprints.documents import Writing
from idiolect.fingerprints.methods import Method, fingerprint_authors
from idiolect.fingerprints.selection import collect_writing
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
    settings = defaults("population") | {"min_texts": 2} | settings
    funnel = collect_writing(*paths, settings, 0, threads=1, memory_mb=2000)
    return Writing(*paths[2:]), funnel


def simulated(authors, texts, years=(2020,)):
    random = Random(0)
    return [
        (f"a{author}", write_text(author, 0, random), year)
        for author in range(authors)
        for year in years
        for _ in range(texts)
    ]


def planned_method(name, seed=0, **settings):
    if name not in FITTED:
        function = f"idiolect.fingerprints.methods.{name}_fingerprints"
        return {"function": function, "seed": seed, "settings": None}
    function = f"idiolect.fingerprints.fitted.{FITTED[name]}_fingerprints"
    settings = defaults("author_vectors") | {"dimension": 16} | settings
    return {"function": function, "seed": seed, "settings": settings, "name": name}


def method(name, seed=0, **settings):
    return Method(**planned_method(name, seed, **settings))


def files_in(folder):
    return folder / "texts.parquet", folder / "authors.parquet"


def fingerprinted(folder, name, encoder=()):
    """The file of fingerprints of what `collect` left in the folder."""
    fingerprint_authors(*files_in(folder), encoder, planned_method(name), folder / "prints")
    return folder / "prints"
