# The functions by which rules look up their inputs and params.

import posixpath
from functools import cache, partial

from idiolect.experiments.base import EXPERIMENTS
from idiolect.workflow.digests import code_digest
from idiolect.workflow.sources import listing_digest
from idiolect.workflow.steps import blanks_of, converted, flattened, outputs_of
from idiolect.workflow.upgrade import files_to_keep

# An installation that cannot even read a corpus is only there to drive conda's environments.
IN_CONDA = "polars" in machine.missing_libraries() or any(
    method.name == "CONDA" for method in workflow.deployment_settings.deployment_method
)


def environment(name):
    return str(ROOT / "envs" / f"{name}.yaml")


@cache
def code(script, *addresses, env="text"):
    """The digest of a script, of what it imports, and of the definitions that it finds by name."""
    if workflow.remote_exec and script != "train_model":
        return ""  # a node compares nothing; a training names its checkpoints by the digest
    path = ROOT / "workflow" / "scripts" / f"{script}.py"
    return code_digest(path, Path(environment(env)), addresses, IN_CONDA)


def corpus_of(wildcards):
    return STUDY.corpora[wildcards.corpus]


def seed_of(step, wildcards, *names):
    return corpus_of(wildcards).plan.seed(step, *names)


def model_of(wildcards):
    return STUDY.models[wildcards.model]


def paths(sources):
    return [source.path for source in sources]


def declarable(files):
    """Snakemake takes braces in an input for wildcards. Scripts get such paths from their params,
    and `listing_digest` notices when the files change."""
    return [path for path in files if "{" not in path]


def text_sources(wildcards):
    return [source for job in corpus_of(wildcards).texts.values() for source in job]


def records_of(wildcards):
    jobs = corpus_of(wildcards).texts
    return collect(rules.read_source.output.records, corpus=wildcards.corpus, part=jobs)


def described(sources):
    """What a reading job depends on besides its input files' times."""
    return {
        "checksums": [source.sha256 for source in sources],
        "listing": listing_digest(paths(source for source in sources if source.kind == "local")),
    }


def reading_settings(wildcards):
    corpus = corpus_of(wildcards)
    source = {"source_format": corpus.origin["format"], "include": corpus.origin["include"]}
    return source | corpus.reader_options


def format_code(script, wildcards):
    """The script imports its corpus's format by name, so no other format counts."""
    return code(script, f"idiolect.corpus.formats.{corpus_of(wildcards).origin['format']}")


def model_code(script, stage, wildcards):
    model = model_of(wildcards)
    return code(script, *model.code(stage), env=environment_name(model.needs))


def pretrained(wildcards):
    encoder = model_of(wildcards).encoder
    return [encoder.path] if encoder else []


def pretrained_listing(wildcards):
    encoder = model_of(wildcards).encoder
    return listing_digest([encoder.path] if encoder and encoder.local else [])


def model_pairs(wildcards):
    partition = model_of(wildcards).partition
    name = f"partitions/{partition}" if partition else "pairs"
    return f"{RESULTS}/corpora/{wildcards.corpus}/{name}.parquet"


def of_score_rows(pattern, in_folds):
    def files(wildcards):
        return [
            (in_folds if row.in_folds else pattern).format(corpus=corpus, model=row.run)
            for corpus, row in STUDY.score_rows(wildcards.table)
        ]

    return files


def kept_by_upgrade(wildcards):
    if not (workflow.touch or workflow.dryrun):
        refuse("keep_models needs --touch, without which it would train the models again.")
    if not (files := [str(path) for path in files_to_keep(STUDY, Path(RESULTS))]):
        refuse(
            f"{RESULTS} holds no model with this study's settings. Name the study as you ran it."
        )
    return files


# The steps of the experiments. Each function takes the step first.
STEPS = [
    (EXPERIMENTS.module(name), step)
    for name, experiment in STUDY.experiments.items()
    for step in experiment.steps
]
JOBS = {}


def job_of(step, wildcards):
    blanks = {name: wildcards.get(name) for name in blanks_of(step)}
    if (key := (step.name, wildcards.corpus, *blanks.values())) not in JOBS:
        JOBS[key] = step.job(corpus_of(wildcards).plan, **blanks)
    return JOBS[key]


def step_inputs(step, wildcards):
    return declarable(flattened(job_of(step, wildcards).inputs))


def step_outputs(step):
    """A path that ends in a slash, and so has no base name, is a folder."""
    return [
        f"{RESULTS}/{path}" if posixpath.basename(path) else directory(f"{RESULTS}/{path[:-1]}")
        for path in flattened(outputs_of(step))
    ]


def step_log(step):
    name = ".".join(f"{{{blank}}}" for blank in ["corpus", *blanks_of(step)])
    return f"{RESULTS}/logs/{step.name}/{name}.log"


def step_constraints(step):
    free = {name: "[^/]+" for name in blanks_of(step) if name != "model"}
    return free | {name: any_of(choices) for name, choices in step.choices.items()}


def step_call(module, step, wildcards):
    """All that reruns the job, besides its input files' times."""
    job, function = job_of(step, wildcards), step.function or f"{module}.{step.name}"
    ours = ("results/", "resources/")
    return {
        "function": function,
        "arguments": dict(job.arguments),
        "code": code("run_step", function, *job.code, env=environment_name(job.needs)),
        "listing": listing_digest([f for f in flattened(job.inputs) if not f.startswith(ours)]),
    }


def step_files(step, wildcards, input):
    def filled(pattern):
        return f"{RESULTS}/{pattern.format(**dict(wildcards.items()))}"

    inputs = converted(job_of(step, wildcards).inputs, str)
    return {"inputs": inputs, "outputs": converted(outputs_of(step), filled)}
