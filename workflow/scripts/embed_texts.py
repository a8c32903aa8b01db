from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.methods.base import Hardware
from idiolect.workflow.pipeline import embed_test_texts

with logged_to(snakemake.log[0]):
    embed_test_texts(
        Path(snakemake.input.folder),
        Path(snakemake.input.corpus),
        Path(snakemake.input.splits),
        Path(snakemake.output.embeddings),
        Hardware(**snakemake.params.hardware),
    )
