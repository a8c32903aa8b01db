from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.report.tables import read_table
from idiolect.report.typesetting import Presentation, as_latex, as_markdown, lay_out

with logged_to(snakemake.log[0]):
    name, shown = snakemake.wildcards.table, Presentation(**snakemake.params.presentation)
    layout = lay_out(read_table(Path(snakemake.input.table)), shown)
    Path(snakemake.output.markdown).write_text(as_markdown(layout), "utf-8")
    Path(snakemake.output.latex).write_text(as_latex(layout, name), "utf-8")
