from pathlib import Path

from idiolect.analysis.counts import counts_table
from idiolect.jobs import logged_to
from idiolect.report.tidy import write_table

with logged_to(snakemake.log[0]):
    inputs = zip(snakemake.params.corpora, snakemake.input.counts, strict=True)
    files = [(label["corpus"], label["simulated"], Path(path)) for label, path in inputs]
    write_table(counts_table(files), Path(snakemake.output.table))
