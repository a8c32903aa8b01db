from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.methods.base import Hardware
from idiolect.workflow.pipeline import score_pairs

with logged_to(snakemake.log[0]):
    scored = score_pairs(
        Path(snakemake.input.folder),
        Path(snakemake.input.corpus),
        Path(snakemake.input.pairs),
        Hardware(**snakemake.params.hardware),
    )
    scored.to_parquet(snakemake.output.scores, index=False)
