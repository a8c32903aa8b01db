# The functions by which rules ask for an environment, cores, memory, time and a GPU.

from idiolect.workflow.models import DISTRIBUTED
from idiolect.workflow.requests import FAMILIES, counted

try:
    CAPS = {
        "mem_mb": int(SITE.get("max_memory") or sys.maxsize),
        "runtime": int(SITE.get("max_minutes") or sys.maxsize),
    }
except ValueError as error:
    refuse(f"IDIOLECT_MAX_MEM_MB and IDIOLECT_MAX_MINUTES should be whole numbers ({error}).")


def at_attempt(resource, first, attempt):
    """A retry asks for twice as much, up to what the site allows."""
    return min(int(first) * 2 ** (attempt - 1), CAPS[resource])


def growing(resource, first, per_input_gb=0):
    def amount(wildcards, input, attempt):
        scaled = per_input_gb * input.size_mb / 1000 if per_input_gb else 0
        return at_attempt(resource, first + scaled, attempt)

    return amount


memory, minutes = partial(growing, "mem_mb"), partial(growing, "runtime")


def needs(wildcards):
    family = wildcards.get("family")
    return FAMILIES[family] if family else model_of(wildcards).needs


def in_splits(wildcards, column, *splits):
    return counted(Path(RESULTS, "corpora", wildcards.corpus, "pairs.json"), column, splits)


def sized(wildcards, stage, texts, repeats=1):
    return needs(wildcards).request(stage, texts, repeats, USE_GPU)


def to_train(wildcards):
    settings, dev = model_of(wildcards).settings, in_splits(wildcards, "pairs", "dev")
    pairs = min(in_splits(wildcards, "pairs", "train"), settings.get("max_pairs") or sys.maxsize)
    epochs = settings.get("epochs", 1) if needs(wildcards).gpu else 1
    request = sized(wildcards, "training", 2 * (pairs + dev), epochs)
    # Each process holds its own copy of the texts and the model.
    return request | {"mem_mb": request["mem_mb"] * processes(wildcards)}


def to_score(wildcards):
    return sized(wildcards, "using", 2 * in_splits(wildcards, "pairs", "dev", "test"))


def to_read_test_texts(wildcards):
    return sized(wildcards, "using", in_splits(wildcards, "texts", "test"))


def to_calibrate(wildcards):
    authors = min(
        in_splits(wildcards, "authors", "test"), corpus_of(wildcards).calibration["max_authors"]
    )
    # An author's trials have sides of up to 1,600 words, which are read in windows.
    return sized(wildcards, "using", max(in_splits(wildcards, "texts", "test"), 200 * authors))


def to_probe(wildcards):
    groups = Path(RESULTS, "analyses", wildcards.corpus, "probes", wildcards.attribute)
    texts = counted(groups / "groups.json", "texts_used")
    return sized(wildcards, "using", texts, corpus_of(wildcards).probes["seeds"])


def needed(resource, request):
    return lambda wildcards, attempt: at_attempt(resource, request(wildcards)[resource], attempt)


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
