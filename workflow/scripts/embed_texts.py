from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.models.embedding import embed_test_texts
from idiolect.models.hardware import Hardware

with logged_to(snakemake.log[0]):
    embed_test_texts(
        Path(snakemake.input.folder),
        Path(snakemake.input.corpus),
        Path(snakemake.input.splits),
        Path(snakemake.output.embeddings),
        Hardware(**snakemake.params.hardware),
    )
