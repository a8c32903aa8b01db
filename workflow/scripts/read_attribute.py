from pathlib import Path

from idiolect.corpus.attributes import read_attributes
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    sources = [Path(path) for path in snakemake.input.sources]
    values = read_attributes(sources, snakemake.wildcards.attribute, **snakemake.params.settings)
    values[["author", "value"]].to_parquet(snakemake.output.table, index=False)
