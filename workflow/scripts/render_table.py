from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.report.formats import as_latex, as_markdown
from idiolect.report.layouts import lay_out
from idiolect.report.tidy import read_table

with logged_to(snakemake.log[0]):
    name = snakemake.wildcards.table
    layout = lay_out(name, read_table(Path(snakemake.input.table)))
    Path(snakemake.output.markdown).write_text(as_markdown(layout), "utf-8")
    Path(snakemake.output.latex).write_text(as_latex(layout, name), "utf-8")
