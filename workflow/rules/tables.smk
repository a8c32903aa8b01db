# Needs scores and counts. Makes each table's CSV, and from that alone its Markdown and LaTeX.

TABLE = f"{RESULTS}/tables/{{table}}.{{form}}"
FORMS = ["csv", "md", "tex"]
COUNTS = [table for table in ("funnel", "pairs", "prices") if counted_in(table)]
TABLES = ["verification", *COUNTS]


rule tabulate_verification:
    input:
        folders=[rules.train_model.output.folder.format(corpus=c, model=m) for c, m in STUDY.runs],
        scores=[rules.score_pairs.output.scores.format(corpus=c, model=m) for c, m in STUDY.runs],
    output:
        table=TABLE.format(table="verification", form="csv"),
    log:
        f"{RESULTS}/logs/tabulate/verification.log",
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=2000,
    params:
        code=code("tabulate_verification"),
        runs=[labelled(corpus) | {"model": model} for corpus, model in STUDY.runs],
        settings={"samples": STUDY.verification["bootstrap_samples"], "seed": STUDY.seed},
    script:
        "../scripts/tabulate_verification.py"


rule tabulate_counts:
    input:
        counts=lambda w: [path for _, path in counted_in(w.table)],
    output:
        table=f"{RESULTS}/tables/{{table}}.csv",
    log:
        f"{RESULTS}/logs/tabulate/{{table}}.log",
    wildcard_constraints:
        table=any_of(COUNTS),
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=500,
    params:
        code=code("tabulate_counts"),
        corpora=lambda w: [labelled(corpus) for corpus, _ in counted_in(w.table)],
    script:
        "../scripts/tabulate_counts.py"


rule render_table:
    input:
        table=f"{RESULTS}/tables/{{table}}.csv",
    output:
        markdown=f"{RESULTS}/tables/{{table}}.md",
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
    script:
        "../scripts/render_table.py"
