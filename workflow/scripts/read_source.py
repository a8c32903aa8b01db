from pathlib import Path

from idiolect.corpus.reading import note_failed_download, read_records, verify_checksums
from idiolect.jobs import logged_to
from idiolect.workflow.downloads.records import why_missing

with logged_to(snakemake.log[0]) as record:
    sources, output = [*map(Path, snakemake.params.paths)], Path(snakemake.output.records)
    if reason := why_missing(sources[0]):
        note_failed_download(sources[0], reason, output, snakemake.params.optional)
    else:
        record["inputs"] = verify_checksums(sources, snakemake.params.sources["checksums"])
        read_records(sources, output, **snakemake.params.settings)
