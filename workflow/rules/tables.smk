# Needs scores and rows. Makes each table's CSV, and from that alone its Markdown and LaTeX.

from idiolect.report.captions import CAPTIONS, FIGURE_CAPTIONS
from idiolect.workflow.tables import (
    DATA_TABLES,
    SCORE_TABLES,
    TABLE_FORMS,
    corpus_labels,
    read_published,
    remove_leftovers,
    row_files,
)

TABLE = f"{RESULTS}/tables/{{table}}.{{form}}"
PUBLISHED = read_published(ROOT / "config" / "published.csv")
ROW_FILES = row_files(STUDY)
TABLES = [table for table in SCORE_TABLES if STUDY.score_rows(table)]
TABLES += [table for table in ROW_FILES if table not in DATA_TABLES]
TABLE_FILES = collect(TABLE, table=TABLES, form=TABLE_FORMS)
TABLE_FILES += collect(TABLE, table=[name for name in DATA_TABLES if name in ROW_FILES], form="csv")


rule tabulate_scores:
    input:
        folders=of_score_rows(rules.train_model.output.folder),
        scores=of_score_rows(rules.score_pairs.output.scores),
    output:
        table=f"{RESULTS}/tables/{{table}}.csv",
    log:
        f"{RESULTS}/logs/tabulate/{{table}}.log",
    wildcard_constraints:
        table=any_of(set(SCORE_TABLES) & set(TABLES)),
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
            }
            for corpus, row in STUDY.score_rows(w.table)
        ],
        corpora=lambda w: corpus_labels(STUDY, [name for name, _ in STUDY.score_rows(w.table)]),
        published=lambda w: PUBLISHED.get(w.table, []),
        settings={"samples": STUDY.verification["bootstrap_samples"], "seed": STUDY.seed},
    script:
        "../scripts/tabulate_scores.py"


rule tabulate_rows:
    input:
        rows=lambda w: [f"{RESULTS}/{path}" for _, path in ROW_FILES[w.table]],
    output:
        table=f"{RESULTS}/tables/{{table}}.csv",
    log:
        f"{RESULTS}/logs/tabulate/{{table}}.log",
    wildcard_constraints:
        table=any_of(ROW_FILES),
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=2000,
    params:
        code=code("tabulate_rows"),
        labels=lambda w: [labels for labels, _ in ROW_FILES[w.table]],
        corpora=lambda w: corpus_labels(STUDY, [own["corpus"] for own, _ in ROW_FILES[w.table]]),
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
        caption=lambda w, output: CAPTIONS[w.table],
    script:
        "../scripts/render_table.py"
