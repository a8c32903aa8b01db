from pathlib import Path

from idiolect.files import write_json
from idiolect.fingerprints.documents import Writing
from idiolect.fingerprints.sociolects import sociolect_tables
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    tables = sociolect_tables(
        Writing(Path(snakemake.input.texts), Path(snakemake.input.authors)),
        Path(snakemake.input.fingerprints),
        {Path(path).stem: Path(path) for path in snakemake.input.attributes},
        snakemake.params.settings,
        snakemake.params.seed,
    )
    for table, rows in tables.items():
        write_json(Path(snakemake.output[table]), rows)
