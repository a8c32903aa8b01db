# From raw corpora to the tables and figures of a study of writing style. Start with README.md.

from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/common.smk"
include: "workflow/rules/lookups.smk"
include: "workflow/rules/requests.smk"
include: "workflow/rules/retrieve.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/idiolects.smk"
include: "workflow/rules/analogies.smk"
include: "workflow/rules/probes.smk"
include: "workflow/rules/evidence.smk"
include: "workflow/rules/fingerprints.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        collect(TABLE, table=TABLES, form=FORMS),
        collect(TABLE, table=[name for name in DATA_TABLES if name in ROW_FILES], form="csv"),
        FIGURES,
        rules.write_report.output.page,


rule verification:
    """Table 1 alone."""
    input:
        collect(TABLE, table="verification", form=FORMS),


rule prepare:
    """Everything before training: see the funnel, the pairs and the audit before spending GPU hours."""
    input:
        collect(TABLE, table=["funnel", "pairs", "audit"], form=FORMS),
