from pathlib import Path

from idiolect.corpus.pairs import write_pairs
from idiolect.files import write_json
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    counts = write_pairs(
        Path(snakemake.input.corpus),
        Path(snakemake.output.splits),
        Path(snakemake.output.pairs),
        snakemake.params.settings["splits"],
        snakemake.params.settings["pairs"],
        snakemake.params.seed,
    )
    write_json(Path(snakemake.output.counts), counts)
