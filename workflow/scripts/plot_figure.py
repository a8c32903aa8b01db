from pathlib import Path

from idiolect.definitions import declared
from idiolect.jobs import logged_to
from idiolect.report.figures import plot_figure

with logged_to(snakemake.log[0]):
    draw, outputs = declared(snakemake.params.drawing), [Path(path) for path in snakemake.output]
    plot_figure(draw, Path(snakemake.input.table), snakemake.wildcards.corpus, outputs)
