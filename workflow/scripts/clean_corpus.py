from pathlib import Path

from idiolect.corpus.cleaning import clean_corpus
from idiolect.corpus.database import Limits
from idiolect.files import read_json, write_json
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    funnel = clean_corpus(
        [Path(path) for path in snakemake.input.records],
        Path(snakemake.output.corpus),
        snakemake.params.source_format,
        snakemake.params.settings,
        Limits(snakemake.threads, snakemake.resources.mem_mb),
    )
    for path in snakemake.input.parts:
        funnel.note_missing(**read_json(Path(path)))
    write_json(Path(snakemake.output.funnel), funnel.rows)
