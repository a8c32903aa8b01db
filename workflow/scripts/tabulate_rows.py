from pathlib import Path

from idiolect.files import read_json, write_json
from idiolect.jobs import logged_to
from idiolect.report.tables import gather

with logged_to(snakemake.log[0]):
    params, given = snakemake.params, snakemake.input
    files = zip(params.labels, given.rows, strict=True)
    rows = [labels | row for labels, path in files for row in read_json(Path(path))]
    table = Path(snakemake.output.table)
    resamples = gather(rows, params.corpora, params.published, table)
    write_json(Path(snakemake.output.resamples), resamples)
