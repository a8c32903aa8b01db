from pathlib import Path

from idiolect.files import write_json
from idiolect.fingerprints.documents import Writing
from idiolect.fingerprints.method import given_method
from idiolect.fingerprints.stability import stability_rows
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    writing = Writing(Path(snakemake.input.texts), Path(snakemake.input.authors))
    method = given_method(snakemake.params.method, snakemake.input.encoder)
    write_json(
        Path(snakemake.output.rows), stability_rows(writing, method, **snakemake.params.settings)
    )
