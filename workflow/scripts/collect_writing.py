from pathlib import Path

from idiolect.corpus.database import Limits
from idiolect.files import write_json
from idiolect.fingerprints.writing import collect_writing
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    funnel = collect_writing(
        Path(snakemake.input.corpus),
        Path(snakemake.input.splits),
        Path(snakemake.output.texts),
        Path(snakemake.output.authors),
        snakemake.params.settings,
        snakemake.params.seed,
        Limits(snakemake.threads, snakemake.resources.mem_mb),
    )
    write_json(Path(snakemake.output.funnel), funnel.rows)
