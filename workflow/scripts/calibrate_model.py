from pathlib import Path

from idiolect.evidence.calibrating import calibrate
from idiolect.files import write_json
from idiolect.jobs import logged_to
from idiolect.models.hardware import Hardware

with logged_to(snakemake.log[0]):
    tables = calibrate(
        Path(snakemake.input.folder),
        Path(snakemake.input.corpus),
        Path(snakemake.input.splits),
        Path(snakemake.output.folder),
        snakemake.params.max_authors,
        snakemake.params.seed,
        Hardware(**snakemake.params.hardware),
    )
    for table, rows in tables.items():
        write_json(Path(snakemake.output[table]), rows)
