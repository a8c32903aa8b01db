from pathlib import Path

from idiolect.corpus.prices import read_prices
from idiolect.corpus.reading import verify_checksums
from idiolect.jobs import logged_to
from idiolect.workflow.downloads.records import why_missing

with logged_to(snakemake.log[0]) as record:
    params, output = snakemake.params, snakemake.output
    listed = zip(map(Path, params.paths), params.sources["checksums"], strict=True)
    checksums = {path: sha256 for path, sha256 in listed if not why_missing(path)}
    record["inputs"] = verify_checksums([*checksums], [*checksums.values()])
    read_prices([*checksums], Path(output.prices), Path(output.counts), **params.settings)
