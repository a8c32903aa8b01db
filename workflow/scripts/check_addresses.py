from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.workflow.downloads.addresses import check_addresses

with logged_to(snakemake.log[0]):
    params = snakemake.params
    found = check_addresses(params.addresses, params.encoders, params.settings)
    Path(snakemake.output.found).write_text(f"{found}\n", "utf-8")
