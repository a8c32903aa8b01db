from pathlib import Path

from idiolect.analysis.probing.groups import build_groups
from idiolect.files import write_json
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    tables = build_groups(
        Path(snakemake.input.corpus),
        Path(snakemake.input.splits),
        [Path(path) for path in snakemake.input.side],
        Path(snakemake.output.texts),
        snakemake.wildcards.attribute,
        snakemake.params.settings,
        snakemake.params.seed,
    )
    for table, rows in tables.items():
        write_json(Path(snakemake.output[table]), rows)
