from pathlib import Path

from idiolect.corpus.formats.amazon import read_prices
from idiolect.corpus.reading import verify_checksums
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]) as record:
    sources = [Path(path) for path in snakemake.params.paths]
    record["inputs"] = verify_checksums(sources, snakemake.params.sources["checksums"])
    read_prices(sources, Path(snakemake.output.prices), Path(snakemake.output.counts))
