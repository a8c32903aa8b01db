# The functions by which rules look up their inputs, params, resources and environments.

from functools import cache

from idiolect.seeds import derive_seed
from idiolect.study.code import code_digest
from idiolect.study.sources import listing_digest


def environment(name):
    return str(ROOT / "envs" / f"{name}.yaml")


@cache
def code(script, *modules, env="text"):
    """The digest of a script, of what it imports, and of `modules` that it imports by name."""
    return code_digest(
        ROOT / "workflow" / "scripts" / f"{script}.py",
        Path(environment(env)),
        [f"idiolect.{module}" for module in modules],
    )


def growing(first, per_input_gb=0):
    """A resource that scales with the input, and doubles each time the job is retried."""

    def amount(wildcards, input, attempt):
        scaled = per_input_gb * input.size_mb / 1000 if per_input_gb else 0
        return int(first + scaled) * 2 ** (attempt - 1)

    return amount


def corpus_of(wildcards):
    return STUDY.corpora[wildcards.corpus]


def model_of(wildcards):
    return STUDY.models[wildcards.model]


def paths(sources):
    return [source.path for source in sources]


def described(sources):
    """What a reading job depends on besides its input files' times."""
    return {
        "checksums": [source.sha256 for source in sources],
        "folders": listing_digest(paths(sources)),
    }


def uses_gpu(wildcards):
    return USE_GPU and model_of(wildcards).encoder is not None


def model_environment(wildcards):
    if model_of(wildcards).encoder is None:
        return "text"
    return "torch-cuda" if USE_GPU else "torch-cpu"


def model_threads(wildcards):
    """Off a cluster an encoder takes every core, which also keeps two off one GPU."""
    if model_of(wildcards).encoder is None:
        return 1
    return 4 if ON_CLUSTER and USE_GPU else workflow.cores


def model_partition(wildcards):
    for_gpus = SITE.get("gpu_partition") if uses_gpu(wildcards) else None
    return for_gpus or SITE.get("slurm_partition", "")


def model_hardware(wildcards, threads):
    """Snakemake does not track a param that takes `threads`, so hardware reruns nothing."""
    return {
        "threads": threads,
        "gpu": uses_gpu(wildcards),
        "require_gpu": STUDY.hardware["require_gpu"],
    }


def model_code(script, package, wildcards):
    recipe = model_of(wildcards).recipe
    return code(script, f"{package}.{recipe}", env=model_environment(wildcards))


def encoder_folder(wildcards):
    encoder = model_of(wildcards).encoder
    return [encoder.path] if encoder else []


def local_encoder(wildcards):
    encoder = model_of(wildcards).encoder
    return [encoder.path] if encoder and encoder.local else []


def model_resource(with_encoder, without):
    def amount(wildcards, input, attempt):
        first = with_encoder if model_of(wildcards).encoder else without
        return growing(first)(wildcards, input, attempt)

    return amount


def labelled(corpus):
    return {"corpus": corpus, "simulated": STUDY.corpora[corpus].origin["simulated"]}


def counted_in(table):
    """The corpus and the file of each count that goes into a table."""
    if table != "prices":
        return [(name, f"{RESULTS}/corpora/{name}/{table}.json") for name in STUDY.corpora]
    return [
        (name, f"{RESULTS}/corpora/{name}/prices/{part}.json")
        for name, corpus in STUDY.corpora.items()
        for part in corpus.prices
    ]
