from pathlib import Path

from idiolect.analysis.idiolects import read_embeddings, score_authors
from idiolect.jobs import logged_to
from idiolect.models.folder import read_description

with logged_to(snakemake.log[0]):
    authors, texts = score_authors(
        *read_embeddings(Path(snakemake.input.embeddings)),
        read_description(Path(snakemake.input.folder)).threshold,
        snakemake.params.settings,
        snakemake.params.seed,
    )
    authors.to_parquet(snakemake.output.authors, index=False)
    texts.to_parquet(snakemake.output.texts, index=False)
