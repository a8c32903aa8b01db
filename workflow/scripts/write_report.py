from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.report.page import write_report

with logged_to(snakemake.log[0], recorded=False):
    write_report(
        [Path(path) for path in snakemake.input.tables],
        [Path(path) for path in snakemake.input.figures],
        Path(snakemake.log[0]).parents[1],
        snakemake.params.run,
        Path(snakemake.output.page),
    )
