from pathlib import Path

from idiolect.corpus.reading import count_parts
from idiolect.files import write_json
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    params = snakemake.params
    records = dict(zip(snakemake.input.records, params.origins, strict=True))
    write_json(Path(snakemake.output.counts), count_parts(records, params.absent, params.max_share))
