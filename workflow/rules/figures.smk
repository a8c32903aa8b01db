# Needs a table's CSV, and nothing else. Makes one corpus's figure as PNG and PDF.

from idiolect.workflow.tables import FIGURE_FORMS

FIGURE = f"{RESULTS}/figures/{{corpus}}/{{figure}}"
FIGURES = [
    f"{RESULTS}/figures/{corpus}/{figure}.{form}"
    for figure, table in FIGURE_SOURCES.items()
    for corpus in dict.fromkeys(labels["corpus"] for labels, _ in ROW_FILES.get(table, []))
    for form in FIGURE_FORMS
]


rule plot_figure:
    input:
        table=lambda w: TABLE.format(table=FIGURE_SOURCES[w.figure], form="csv"),
    output:
        report(f"{FIGURE}.png", caption=CAPTION, category="Figures", subcategory="{corpus}"),
        f"{FIGURE}.pdf",
    log:
        f"{RESULTS}/logs/plot_figure/{{corpus}}.{{figure}}.log",
    wildcard_constraints:
        figure=any_of(FIGURE_SOURCES),
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=2000,
    params:
        code=lambda w: code("plot_figure", f"idiolect.report.figures.{w.figure}"),
        caption=lambda w, output: FIGURE_CAPTIONS[w.figure],
    script:
        "../scripts/plot_figure.py"
