# Needs every table and figure. Makes report.html, its findings as plain text, and its verdicts.

from importlib.metadata import version

import yaml

from idiolect.files import sha256_of
from idiolect.report.glossary import describe_model
from idiolect.workflow.digests import code_version
from idiolect.workflow.installation import PACKAGE


rule write_report:
    input:
        tables=collect(TABLE, table=EXHIBITS.readable, form="csv"),
        resamples=collect(RESAMPLES, table=EXHIBITS.readable),
        figures=[f"{RESULTS}/{path}" for path in EXHIBITS.figure_files(["png"])],
    output:
        page=report(f"{RESULTS}/report.html", caption=CAPTION, category="Report"),
        findings=f"{RESULTS}/findings.txt",
        claims=f"{RESULTS}/claims.csv",
        claims_by_corpus=f"{RESULTS}/claims.md",
    log:
        f"{RESULTS}/logs/write_report/report.log",
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=2000,
    params:
        code=code("write_report", *EXHIBITS.claims(), *EXHIBITS.findings()),
        shown=lambda w: {
            "claims": EXHIBITS.claims(),
            "findings": EXHIBITS.findings(),
            "other_models": EXHIBITS.other_models(),
            "descriptions": {
                name: describe_model(model.recipe, model.settings)
                for name, model in STUDY.models.items()
                if "." not in name  # a retraining goes by its model's name
            },
            "tables": [EXHIBITS.tables[name].presentation() for name in EXHIBITS.readable],
            "figures": {name: [*figure[1:]] for name, figure in EXHIBITS.figures.items()},
        },
        template=sha256_of(PACKAGE / "report" / "page.html"),
        # These take `output`, so that a new commit alone reruns nothing.
        caption=lambda w, output: "The whole study on one page, claim by claim.",
        run=lambda w, output: {
            "study": STUDY.name,
            "summary": STUDY.summary(),
            "seed": STUDY.seed,
            "code": code_version(ROOT),
            "snakemake": version("snakemake"),
            "config": yaml.safe_dump(SETTINGS, allow_unicode=True, sort_keys=False),
        },
    script:
        "../scripts/write_report.py"
