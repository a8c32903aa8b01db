# The functions by which rules ask for an environment, cores, memory, time and a GPU.

from idiolect.cli import stages
from idiolect.cli.duration import network_cost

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
        # `input.size_mb` would warn about a coroutine while the inputs do not exist yet.
        scaled = per_input_gb and per_input_gb * sum(map(os.path.getsize, input)) / 2**20 / 1000
        return at_attempt(resource, first + scaled, attempt)

    return amount


memory, minutes = partial(growing, "mem_mb"), partial(growing, "runtime")


def needed(resource, request):
    return lambda wildcards, attempt: at_attempt(resource, request(wildcards)[resource], attempt)


# What follows from the `Needs` of a job's model. A job that runs no model has None.
def gpus_for(needs):
    return int(bool(USE_GPU and needs and needs.gpu))


def environment_name(needs):
    if not needs or not needs.torch:
        return "text"
    return "torch-cuda" if USE_GPU else "torch-cpu"


def threads_for(needs):
    """Off a cluster a job on the GPU takes every core, which keeps a second one off it."""
    if not needs.torch:
        return 1
    if ON_CLUSTER:
        return 4 if gpus_for(needs) else workflow.cores
    return max(1, workflow.cores // (1 if gpus_for(needs) else STUDY.hardware["models_at_once"]))


def partition_for(needs):
    for_gpus = SITE.get("gpu_partition") if gpus_for(needs) else None
    return for_gpus or SITE.get("slurm_partition", "")


def hardware_for(needs, threads):
    return {
        "threads": threads,
        "gpu": bool(gpus_for(needs)),
        "require_gpu": STUDY.hardware["require_gpu"],
        "compile": STUDY.hardware["compile"],
    }


# For the rules that train and score a model.
QUICK_MODELS = {(corpus, row.run) for corpus, row in STUDY.score_rows("first_findings")}


def to_train(wildcards):
    model, count = model_of(wildcards), corpus_of(wildcards).plan.count
    pairs = min(count("pairs", "train"), model.settings.get("max_pairs") or sys.maxsize)
    epochs = model.settings.get("epochs", 1) if model.needs.gpu else 1
    request = model.needs.request("training", 2 * (pairs + count("pairs", "dev")), epochs, USE_GPU)
    # Each process holds its own copy of the texts and the model.
    return request | {"mem_mb": request["mem_mb"] * processes(wildcards)}


def to_cross_validate(wildcards):
    plan, model = corpus_of(wildcards).plan, model_of(wildcards)
    texts = 4 * plan.count("pairs", "train", "dev", "test")  # most authors train, in more pairs
    repeats = plan.settings["cross_validation"]["folds"] * model.settings.get("epochs", 1)
    return model.needs.request("training", texts, repeats, USE_GPU)


def to_score(wildcards):
    texts = 2 * corpus_of(wildcards).plan.count("pairs", "dev", "test")
    return model_of(wildcards).needs.request("using", texts, 1, USE_GPU)


def to_read_test_texts(wildcards):
    texts = corpus_of(wildcards).plan.count("texts", "test")
    return model_of(wildcards).needs.request("using", texts, 1, USE_GPU)


def urgency(wildcards):
    """First the models of the first findings. Then the rest of Table 1, starting with the longest
    trainings, which other jobs wait for."""
    plan = corpus_of(wildcards).plan
    if wildcards.model not in plan.models:
        return 0
    if (plan.name, wildcards.model) in QUICK_MODELS:
        return 5
    return 1 + (wildcards.model == plan.analysed) + model_of(wildcards).needs.gpu


def download_urgency(wildcards):
    needed_first = {STUDY.models[name].encoder for _, name in QUICK_MODELS}
    return 4 if ENCODERS[wildcards.encoder] in needed_first else 3


def announce_costs():
    """For the progress display's estimate of the time left."""
    costs = {
        job.jobid: network_cost(job.name, corpus_of(job.wildcards), model, USE_GPU)
        for job in workflow.dag.needrun_jobs()
        if stages.stage_of(job.name) == stages.MODELS
        and (model := model_of(job.wildcards)).needs.gpu
    }
    print(stages.announcement(costs), file=sys.stderr)


def gpus(wildcards):
    return gpus_for(model_of(wildcards).needs)


def processes(wildcards):
    return STUDY.hardware["processes"] if model_of(wildcards).method.distributed else 1


def training_threads(wildcards):
    return model_threads(wildcards) * processes(wildcards)


def model_environment(wildcards):
    return environment(environment_name(model_of(wildcards).needs))


def model_threads(wildcards):
    return threads_for(model_of(wildcards).needs)


def model_partition(wildcards):
    return partition_for(model_of(wildcards).needs)


def model_hardware(wildcards, threads):
    """Snakemake does not track a param that takes `threads`, so hardware reruns nothing."""
    return hardware_for(model_of(wildcards).needs, threads)


# For the steps of the experiments.
def step_request(resource, step, declared):
    def amount(wildcards, input, attempt):
        job = job_of(step, wildcards)
        if not (job.needs and job.texts):
            return growing(resource, declared.first, declared.per_input_gb)(
                wildcards, input, attempt
            )
        request = job.needs.request("using", job.texts(), job.repeats, USE_GPU)
        return at_attempt(resource, request[resource], attempt)

    return amount


def step_environment(step, wildcards):
    return environment(environment_name(job_of(step, wildcards).needs))


def step_threads(step, wildcards):
    job = job_of(step, wildcards)
    return threads_for(job.needs) if job.needs else job.threads


def step_gpus(step, wildcards):
    return gpus_for(job_of(step, wildcards).needs)


def step_partition(step, wildcards):
    return partition_for(job_of(step, wildcards).needs)


def step_hardware(step, wildcards, threads):
    return hardware_for(job_of(step, wildcards).needs, threads)
