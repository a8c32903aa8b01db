# From raw corpora to the tables and figures of a study of writing style. Start with README.md.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/lookups.smk"
include: "workflow/rules/requests.smk"
include: "workflow/rules/patches.smk"
include: "workflow/rules/retrieve.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/preflight.smk"


onstart:
    if not workflow.deployment_settings.deployment_method and (
        missing := machine.missing_libraries()
    ):
        refuse(f"{', '.join(missing)} cannot be imported. Use ./run, or add `--sdm conda`.")
    for path in EXHIBITS.remove_leftovers(Path(RESULTS)):
        print(f"Removed {path}, which the study no longer has.", file=sys.stderr)
    if stages.WATCHED in os.environ:
        announce_costs()
    patch_this_run()


rule all:
    default_target: True
    input:
        [f"{RESULTS}/{path}" for path in EXHIBITS.table_files() + EXHIBITS.figure_files()],
        rules.write_report.output.page,
        PREFLIGHT,


rule verification:
    """Table 1 alone."""
    input:
        collect(TABLE, table="verification", form=TABLE_FORMS),


rule prepare:
    """Everything before training: see the funnel, the pairs and the audit before spending GPU hours."""
    input:
        collect(TABLE, table=["funnel", "pairs", "audit"], form=TABLE_FORMS),


rule keep_models:
    """After an upgrade, with --touch: take the trained models and their corpora as up to date."""
    input:
        kept_by_upgrade,
