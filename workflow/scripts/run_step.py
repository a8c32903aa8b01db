from idiolect.jobs import logged_to
from idiolect.methods.base import Hardware
from idiolect.workflow.steps import run_step

with logged_to(snakemake.log[0]):
    call, files = snakemake.params.call, snakemake.params.files
    offered = {
        "hardware": Hardware(**snakemake.params.hardware),
        "threads": snakemake.threads,
        "memory_mb": snakemake.resources.mem_mb,
    }
    run_step(call["function"], files["inputs"], call["arguments"], files["outputs"], offered)
