from pathlib import Path

from idiolect.definitions import declared
from idiolect.jobs import logged_to
from idiolect.report.contents import Contents
from idiolect.report.page import write_claims, write_report
from idiolect.report.typesetting import Presentation

with logged_to(snakemake.log[0], recorded=False):
    given, shown = snakemake.input, snakemake.params.shown
    tables = zip(given.tables, shown["tables"], strict=True)
    contents = Contents(
        {Path(path): Presentation(**presentation) for path, presentation in tables},
        [Path(path) for path in given.resamples],
        {Path(path): shown["figures"][Path(path).stem] for path in given.figures},
        [claim for address in shown["claims"] for claim in declared(address)],
        [summary for address in shown["findings"] for summary in declared(address)],
        shown["other_models"],
        shown["descriptions"],
    )
    logs, output = Path(snakemake.log[0]).parents[1], snakemake.output
    write_report(contents, logs, snakemake.params.run, Path(output.page))
    Path(output.findings).write_text(contents.as_text(), "utf-8")
    write_claims(contents, Path(output.claims), Path(output.claims_by_corpus))
