from pathlib import Path

from idiolect.analysis.probing.readability import readability_rows
from idiolect.files import write_json
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    write_json(Path(snakemake.output.rows), readability_rows(Path(snakemake.input.texts)))
