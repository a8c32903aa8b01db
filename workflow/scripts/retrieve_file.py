from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.workflow.downloads.fetch import retrieve

with logged_to(snakemake.log[0]):
    retrieve(
        Path(snakemake.output.file),
        [Path(path) for path in snakemake.input.groups],
        snakemake.params.settings,
        **snakemake.params.source,
    )
