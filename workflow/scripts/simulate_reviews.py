from pathlib import Path

from idiolect.corpus.simulated import simulate_reviews
from idiolect.jobs import logged_to

with logged_to(snakemake.log[0]):
    simulate_reviews(Path(snakemake.output.archive), int(snakemake.wildcards.authors))
