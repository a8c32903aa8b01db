from pathlib import Path

from idiolect.analysis.verification import Run, score_rows
from idiolect.jobs import logged_to
from idiolect.report.gather import gather

with logged_to(snakemake.log[0]):
    params, given, table = snakemake.params, snakemake.input, Path(snakemake.output.table)
    runs = [
        Run(**run, folder=Path(folder), scores=Path(scores))
        for run, folder, scores in zip(params.runs, given.folders, given.scores, strict=True)
    ]
    rows = score_rows(table.stem, runs, **params.settings)
    gather(rows, params.corpora, params.published, table)
