from pathlib import Path

from idiolect.analysis.audit import audit_rows
from idiolect.files import read_json, write_json
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    given = snakemake.input
    funnel = read_json(Path(given.funnel))
    rows = audit_rows(Path(given.corpus), Path(given.splits), Path(given.pairs), funnel)
    write_json(Path(snakemake.output.rows), rows)
