from pathlib import Path

from idiolect.files import write_json
from idiolect.fingerprints.documents import Writing
from idiolect.fingerprints.method import given_method
from idiolect.fingerprints.split_half import split_half_rows
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    rows = split_half_rows(
        Writing(Path(snakemake.input.texts), Path(snakemake.input.authors)),
        given_method(snakemake.params.method, snakemake.input.encoder),
        **snakemake.params.settings,
    )
    write_json(Path(snakemake.output.rows), rows)
