# Loads and checks the study, and finds out where it runs.

import os
import re
import sys
from pathlib import Path

ROOT = Path(str(workflow.current_basedir)).absolute().parents[1]
# Scripts inherit this path, also under conda and Slurm; PYTHONPATH does not reach them.
sys.path.insert(0, str(ROOT / "src"))

from idiolect.errors import IdiolectError
from idiolect import machine
from idiolect.workflow import locks
from idiolect.config.layers import stack
from idiolect.workflow.plan import plan_study

# A profile's `config` is lost to any --config or --configfile, but its resources are not.
SITE = {
    name: str(resource.raw).strip("'\"")
    for name, resource in (workflow.resource_settings.default_resources or {}).items()
}
ON_CLUSTER = "gpu_partition" in SITE


def refuse(error):
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(2)


try:
    SETTINGS = stack(
        ROOT / "config",
        config,
        workflow.config_settings.configfiles,
        default="paper" if ON_CLUSTER else None,
    )
    STUDY = plan_study(SETTINGS, ROOT / "config")
except IdiolectError as error:
    refuse(error)
if workflow.is_main_process:
    print(STUDY.summary(), file=sys.stderr)
    if not workflow.output_settings.dryrun:
        locks.take_over(Path(".snakemake"), ON_CLUSTER)
    if ON_CLUSTER and "SLURM_JOB_ID" in os.environ:
        # Started within a job, the Slurm plugin would clear every SLURM_ variable, these too.
        for name in [name for name in os.environ if re.match("SLURM_(?!CONF)", name)]:
            del os.environ[name]

CAPTION = str(ROOT / "workflow" / "caption.rst")  # for `snakemake --report`
RESULTS = f"results/{STUDY.name}"
USE_GPU = STUDY.hardware["gpu"]
if USE_GPU == "auto":
    USE_GPU = ON_CLUSTER or machine.has_gpu()
if USE_GPU:
    # Lets conda solve the CUDA environment on a login node, which has no driver.
    os.environ.setdefault("CONDA_OVERRIDE_CUDA", "12.9")


def any_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    corpus=any_of(STUDY.corpora),
    model=any_of(STUDY.models),
    part="[^/]+",
    attribute="[^/]+",
