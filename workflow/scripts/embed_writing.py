from pathlib import Path

from idiolect.fingerprints.embedding import embed_writing
from idiolect.jobs import logged_to
from idiolect.models.hardware import Hardware

with logged_to(snakemake.log[0]):
    embed_writing(
        Path(snakemake.input.folder),
        Path(snakemake.input.texts),
        Path(snakemake.output.embeddings),
        Hardware(**snakemake.params.hardware),
    )
