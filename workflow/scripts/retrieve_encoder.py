from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.workflow.downloads.encoders import fetch_encoder

with logged_to(snakemake.log[0]):
    params = snakemake.params
    fetch_encoder(
        params.name,
        params.revision,
        Path(snakemake.output.folder),
        params.settings,
        params.with_weights,
    )
