from pathlib import Path

import pandas as pd

from idiolect.analysis.partitions import write_partitions
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    write_partitions(
        {Path(path).stem: Path(path) for path in snakemake.output.pairs},
        pd.read_parquet(snakemake.input.authors),
        Path(snakemake.input.corpus),
        Path(snakemake.input.pairs),
        snakemake.params.seed,
        **snakemake.params.settings,
    )
