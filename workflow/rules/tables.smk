# Needs scores and rows. Makes each table's CSV, and from that alone its Markdown, LaTeX and figures.

from idiolect.workflow.tables import TABLE_FORMS, Exhibits, corpus_labels, read_published

TABLE = f"{RESULTS}/tables/{{table}}.{{form}}"
RESAMPLES = f"{RESULTS}/resamples/{{table}}.json"
FIGURE = f"{RESULTS}/figures/{{corpus}}/{{figure}}"
PUBLISHED = read_published(ROOT / "config" / "published.csv")
EXHIBITS = Exhibits(STUDY)


rule tabulate_scores:
    input:
        folders=of_score_rows(rules.train_model.output.folder, rules.cross_validate.output.folder),
        scores=of_score_rows(rules.score_pairs.output.scores, rules.cross_validate.output.scores),
    output:
        table=f"{RESULTS}/tables/{{table}}.csv",
        resamples=RESAMPLES,
    log:
        f"{RESULTS}/logs/tabulate/{{table}}.log",
    wildcard_constraints:
        table=any_of(EXHIBITS.scored),
    priority: 5
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=2000,
    params:
        code=code("tabulate_scores"),
        runs=lambda w: [
            {
                "corpus": corpus,
                "seed_name": STUDY.seed_name(corpus),
                "labels": row.labels,
                "column": row.column,
                "seed": row.seed,
            }
            for corpus, row in STUDY.score_rows(w.table)
        ],
        corpora=lambda w: corpus_labels(STUDY, EXHIBITS.corpora_in(w.table)),
        published=lambda w: PUBLISHED.get(w.table, []),
        settings=lambda w: {
            "samples": STUDY.verification["bootstrap_samples"],
            "seed": STUDY.seed,
            "fact": EXHIBITS.tables[w.table].fact,
            "by_cell": EXHIBITS.tables[w.table].by_cell,
        },
    script:
        "../scripts/tabulate_scores.py"


rule tabulate_rows:
    input:
        rows=lambda w: [path for _, path in EXHIBITS.gathered[w.table]],
    output:
        table=f"{RESULTS}/tables/{{table}}.csv",
        resamples=RESAMPLES,
    log:
        f"{RESULTS}/logs/tabulate/{{table}}.log",
    wildcard_constraints:
        table=any_of(EXHIBITS.gathered),
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=2000,
    params:
        code=code("tabulate_rows"),
        labels=lambda w: [labels for labels, _ in EXHIBITS.gathered[w.table]],
        corpora=lambda w: corpus_labels(STUDY, EXHIBITS.corpora_in(w.table)),
        published=lambda w: PUBLISHED.get(w.table, []),
    script:
        "../scripts/tabulate_rows.py"


rule render_table:
    input:
        table=f"{RESULTS}/tables/{{table}}.csv",
    output:
        markdown=report(f"{RESULTS}/tables/{{table}}.md", caption=CAPTION, category="Tables"),
        latex=f"{RESULTS}/tables/{{table}}.tex",
    log:
        f"{RESULTS}/logs/render_table/{{table}}.log",
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=500,
    params:
        code=code("render_table"),
        presentation=lambda w: EXHIBITS.tables[w.table].presentation(),
        caption=lambda w, output: EXHIBITS.tables[w.table].caption,
    script:
        "../scripts/render_table.py"


rule plot_figure:
    input:
        table=lambda w: TABLE.format(table=EXHIBITS.figures[w.figure].table, form="csv"),
    output:
        report(f"{FIGURE}.png", caption=CAPTION, category="Figures", subcategory="{corpus}"),
        f"{FIGURE}.pdf",
    log:
        f"{RESULTS}/logs/plot_figure/{{corpus}}.{{figure}}.log",
    wildcard_constraints:
        figure=any_of(EXHIBITS.figures),
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=2000,
    params:
        code=lambda w: code("plot_figure", EXHIBITS.drawings[w.figure]),
        drawing=lambda w: EXHIBITS.drawings[w.figure],
        caption=lambda w, output: EXHIBITS.figures[w.figure].caption,
    script:
        "../scripts/plot_figure.py"
