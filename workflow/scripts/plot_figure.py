from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.report.figures.style import plot_figure

with logged_to(snakemake.log[0]):
    wildcards, outputs = snakemake.wildcards, [Path(path) for path in snakemake.output]
    plot_figure(wildcards.figure, Path(snakemake.input.table), wildcards.corpus, outputs)
