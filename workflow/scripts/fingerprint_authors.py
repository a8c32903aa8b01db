from pathlib import Path

from idiolect.fingerprints.documents import Writing
from idiolect.fingerprints.method import fingerprint_authors, given_method
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    fingerprint_authors(
        Writing(Path(snakemake.input.texts), Path(snakemake.input.authors)),
        given_method(snakemake.params.method, snakemake.input.encoder),
        Path(snakemake.output.fingerprints),
    )
