# Needs the finished `preflight` study. Makes the projected cost of the `paper` study, and tries
# that study's download addresses.

from idiolect.workflow.preflight import plan_preflight

try:
    PAPER = plan_preflight(SETTINGS, ROOT / "config")
except IdiolectError as error:
    refuse(error)
NETWORKS = [
    {"corpus": corpus, "model": row.run}
    for table in ("verification", "tokenizers")
    for corpus, row in STUDY.score_rows(table)
    if STUDY.models[row.run].needs.gpu and not row.in_folds
]
PREFLIGHT = [f"{RESULTS}/cost.txt", f"{RESULTS}/addresses.txt"] if PAPER else []
# The pairs of the terciles are made too. Training on them is a kind of job that has run already.
PREFLIGHT += collect(
    f"{RESULTS}/corpora/{{corpus}}/partitions/random.parquet",
    corpus=STUDY.corpora_with("idiolects") if PAPER else [],
)


rule project_cost:
    input:
        folders=[rules.train_model.output.folder.format(**run) for run in NETWORKS],
        corpora=[rules.filter_corpus.output.corpus.format(**run) for run in NETWORKS],
        report=rules.write_report.output.page,  # so that the cost is printed at the end
    output:
        cost=f"{RESULTS}/cost.txt",
    log:
        f"{RESULTS}/logs/project_cost/paper.log",
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=2000,
    params:
        code=code("project_cost"),
        logs=[rules.train_model.log[0].format(**run) for run in NETWORKS],
        trainings=lambda w: PAPER.trainings,
    script:
        "../scripts/project_cost.py"


rule check_addresses:
    input:
        rules.project_cost.output.cost,  # last, so that a dead address stops no other check
    output:
        found=f"{RESULTS}/addresses.txt",
    log:
        f"{RESULTS}/logs/check_addresses/paper.log",
    retries: 0
    localrule: True
    conda:
        environment("retrieve")
    resources:
        mem_mb=500,
    params:
        code=code("check_addresses", env="retrieve"),
        addresses=lambda w: PAPER.addresses,
        encoders=lambda w: PAPER.encoders,
        settings=lambda w, output: STUDY.retrieval,
    script:
        "../scripts/check_addresses.py"
