from pathlib import Path

from idiolect.corpus.survey import read_attributes
from idiolect.jobs import logged_to
from idiolect.workflow.downloads.records import why_missing

with logged_to(snakemake.log[0]):
    sources = [path for path in map(Path, snakemake.params.paths) if not why_missing(path)]
    values = read_attributes(sources, snakemake.wildcards.attribute, **snakemake.params.settings)
    values[["author", "value"]].to_parquet(snakemake.output.table, index=False)
