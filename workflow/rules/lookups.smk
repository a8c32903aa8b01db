# The functions by which rules look up their inputs and params.

from functools import cache, partial

from idiolect.seeds import derive_seed
from idiolect.workflow.digests import code_digest
from idiolect.workflow.retrainings import PARTITIONS
from idiolect.workflow.sources import listing_digest
from idiolect.workflow.tables import FIGURE_SOURCES
from idiolect.workflow.upgrade import files_to_keep


def environment(name):
    return str(ROOT / "envs" / f"{name}.yaml")


@cache
def code(script, *addresses, env="text"):
    """The digest of a script, of what it imports, and of the definitions that it finds by name."""
    return code_digest(
        ROOT / "workflow" / "scripts" / f"{script}.py",
        Path(environment(env)),
        addresses,
    )


def corpus_of(wildcards):
    return STUDY.corpora[wildcards.corpus]


def seed_of(step, wildcards, *names):
    return derive_seed(STUDY.seed, step, STUDY.seed_name(wildcards.corpus), *names)


def model_name(wildcards):
    """A job with no model in its name works on the corpus's analysed one."""
    return wildcards.get("model") or corpus_of(wildcards).experiments.model


def model_of(wildcards):
    if wildcards.get("family") == "finetuned":
        return corpus_of(wildcards).experiments.fine_tuned
    return STUDY.models[model_name(wildcards)]


def model_folder(wildcards):
    return f"{RESULTS}/models/{wildcards.corpus}/{model_name(wildcards)}"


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


def model_code(script, package, wildcards):
    model = model_of(wildcards)
    modules = [f"idiolect.{name}" for name in (f"{package}.{model.recipe}", *model.view_modules)]
    return code(script, *modules, env=environment_name(wildcards))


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


def of_compared(pattern):
    def files(wildcards):
        models = corpus_of(wildcards).experiments.compared
        return collect(pattern, corpus=wildcards.corpus, model=models)

    return files


def of_score_rows(pattern):
    def files(wildcards):
        rows = STUDY.score_rows(wildcards.table)
        return [pattern.format(corpus=corpus, model=row.run) for corpus, row in rows]

    return files


def side_tables(wildcards):
    """The prices for SES and for the domain, which is probed on the SES groups; else the values."""
    folder = f"{RESULTS}/corpora/{wildcards.corpus}"
    if wildcards.attribute in ("ses", "domain"):
        return [f"{folder}/prices/{part}.parquet" for part in corpus_of(wildcards).prices]
    return [f"{folder}/attributes/{wildcards.attribute}.parquet"]


def probe_folder(wildcards):
    folders = {"finetuned": pretrained(wildcards), "frozen": [model_folder(wildcards)]}
    return folders.get(wildcards.family, [])


def probe_encoder(wildcards):
    """Only what fine-tuning takes from the model, so that its other settings rerun no probe."""
    if wildcards.family != "finetuned":
        return None
    return model_of(wildcards).settings | {"files": pretrained_listing(wildcards)}


def probe_code(wildcards):
    modules = [f"idiolect.analysis.probing.{wildcards.family}"]
    return code("probe_groups", *modules, env=environment_name(wildcards))


def method_of(wildcards):
    return corpus_of(wildcards).methods[wildcards.method]


def method_encoder(wildcards):
    corpus, model = wildcards.corpus, method_of(wildcards).encoder
    embeddings = f"{RESULTS}/fingerprints/{corpus}/embeddings/{model}.parquet"
    return [f"{RESULTS}/models/{corpus}/{model}", embeddings] if model else []


def method_arguments(wildcards):
    seed = seed_of("fingerprints", wildcards, wildcards.method)
    return method_of(wildcards).arguments() | {"seed": seed}


def method_code(script):
    return lambda wildcards: code(script, f"idiolect.fingerprints.methods.{method_of(wildcards).module}")


def kept_by_upgrade(wildcards):
    if not (workflow.touch or workflow.dryrun):
        refuse("keep_models needs --touch, without which it would train the models again.")
    if not (files := [str(path) for path in files_to_keep(STUDY, Path(RESULTS))]):
        refuse(
            f"{RESULTS} holds no model with this study's settings. Name the study as you ran it."
        )
    return files
