from pathlib import Path

from idiolect.definitions import declared
from idiolect.jobs import logged_to
from idiolect.report.page import write_report
from idiolect.report.typesetting import Presentation

with logged_to(snakemake.log[0], recorded=False):
    given, shown = snakemake.input, snakemake.params.shown
    tables = zip(given.tables, shown["tables"], strict=True)
    write_report(
        {Path(path): Presentation(**presentation) for path, presentation in tables},
        {Path(path): shown["figures"][Path(path).stem] for path in given.figures},
        [claim for address in shown["claims"] for claim in declared(address)],
        Path(snakemake.log[0]).parents[1],
        snakemake.params.run,
        Path(snakemake.output.page),
    )
