from pathlib import Path

import pandas as pd

from idiolect.analysis.idiolect_tables import Scored, idiolect_tables
from idiolect.files import write_json
from idiolect.jobs import logged_to
from idiolect.models.folder import read_description

with logged_to(snakemake.log[0]):
    given = snakemake.input
    models = [
        Scored(
            name, read_description(Path(folder)), pd.read_parquet(authors), pd.read_parquet(texts)
        )
        for name, folder, authors, texts in zip(
            snakemake.params.models, given.folders, given.authors, given.texts, strict=True
        )
    ]
    for table, rows in idiolect_tables(models, Path(given.corpus)).items():
        write_json(Path(snakemake.output[table]), rows)
