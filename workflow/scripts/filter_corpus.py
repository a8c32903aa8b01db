from pathlib import Path

from idiolect.corpus.database import Limits
from idiolect.corpus.filters import filter_corpus
from idiolect.corpus.funnel import Funnel
from idiolect.files import read_json, write_json
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    funnel = Funnel(read_json(Path(snakemake.input.funnel)))
    filter_corpus(
        Path(snakemake.input.corpus),
        Path(snakemake.output.corpus),
        funnel,
        snakemake.params.settings,
        snakemake.params.seed,
        Limits(snakemake.threads, snakemake.resources.mem_mb),
    )
    write_json(Path(snakemake.output.funnel), funnel.rows)
