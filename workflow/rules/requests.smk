# The functions by which rules ask for an environment, cores, memory, time and a GPU.

from idiolect.study.models import DISTRIBUTED


def growing(first, per_input_gb=0):
    """A resource that scales with the input, and doubles each time the job is retried."""

    def amount(wildcards, input, attempt):
        scaled = per_input_gb * input.size_mb / 1000 if per_input_gb else 0
        return int(first + scaled) * 2 ** (attempt - 1)

    return amount


def needs(wildcards):
    family = wildcards.get("family")
    return FAMILIES[family] if family else model_of(wildcards).needs


def needed(resource, share=1):
    def amount(wildcards, input, attempt):
        first = max(10, share * getattr(needs(wildcards), resource))
        return growing(first)(wildcards, input, attempt)

    return amount


def gpus(wildcards):
    return int(USE_GPU and needs(wildcards).gpu)


def processes(wildcards):
    return STUDY.hardware["processes"] if model_of(wildcards).recipe in DISTRIBUTED else 1


def training_threads(wildcards):
    return model_threads(wildcards) * processes(wildcards)


def method_threads(wildcards):
    return corpus_of(wildcards).author_vectors["workers"] if method_of(wildcards).settings else 1


def environment_name(wildcards):
    if not needs(wildcards).torch:
        return "text"
    return "torch-cuda" if USE_GPU else "torch-cpu"


def model_environment(wildcards):
    return environment(environment_name(wildcards))


def model_threads(wildcards):
    """Off a cluster a job on the GPU takes every core, which keeps a second one off it."""
    if not needs(wildcards).torch:
        return 1
    if ON_CLUSTER:
        return 4 if gpus(wildcards) else workflow.cores
    return max(1, workflow.cores // (1 if gpus(wildcards) else STUDY.hardware["models_at_once"]))


def model_partition(wildcards):
    for_gpus = SITE.get("gpu_partition") if gpus(wildcards) else None
    return for_gpus or SITE.get("slurm_partition", "")


def model_hardware(wildcards, threads):
    """Snakemake does not track a param that takes `threads`, so hardware reruns nothing."""
    return {
        "threads": threads,
        "gpu": bool(gpus(wildcards)),
        "require_gpu": STUDY.hardware["require_gpu"],
        "compile": STUDY.hardware["compile"],
    }
