from pathlib import Path

from idiolect.evaluation.metrics import Run, by_row, score_row
from idiolect.files import write_json
from idiolect.jobs import logged_to
from idiolect.report.tables import gather

with logged_to(snakemake.log[0]):
    params, given, table = snakemake.params, snakemake.input, Path(snakemake.output.table)
    runs = [
        Run(**run, folder=Path(folder), scores=Path(scores))
        for run, folder, scores in zip(params.runs, given.folders, given.scores, strict=True)
    ]
    rows = [score_row(seeds, **params.settings) for seeds in by_row(runs)]
    resamples = gather(rows, params.corpora, params.published, table)
    write_json(Path(snakemake.output.resamples), resamples)
