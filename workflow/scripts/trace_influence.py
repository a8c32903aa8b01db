from pathlib import Path

from idiolect.files import write_json
from idiolect.fingerprints.influence import influence_tables
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    tables = influence_tables(
        Path(snakemake.input.fingerprints),
        Path(snakemake.input.authors),
        Path(snakemake.output.backbone),
        **snakemake.params.settings,
    )
    for table, rows in tables.items():
        write_json(Path(snakemake.output[table]), rows)
