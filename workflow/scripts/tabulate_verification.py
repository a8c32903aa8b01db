from pathlib import Path

from idiolect.analysis.verification import Run, verification_table
from idiolect.jobs import logged_to
from idiolect.report.tidy import write_table

with logged_to(snakemake.log[0]):
    inputs = zip(
        snakemake.params.runs, snakemake.input.folders, snakemake.input.scores, strict=True
    )
    runs = [Run(**run, folder=Path(folder), scores=Path(scores)) for run, folder, scores in inputs]
    write_table(verification_table(runs, **snakemake.params.settings), Path(snakemake.output.table))
