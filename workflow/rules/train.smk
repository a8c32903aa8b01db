# Needs a corpus's eligible texts and pairs. Makes a model folder and its scores on held-out pairs.
# Only models with an encoder ask for a GPU.

RUN = "{corpus}/{model}"


rule train_model:
    input:
        corpus=rules.filter_corpus.output.corpus,
        pairs=rules.sample_pairs.output.pairs,
        encoder=encoder_folder,
    output:
        folder=directory(f"{RESULTS}/models/{RUN}"),
    log:
        f"{RESULTS}/logs/train_model/{{corpus}}.{{model}}.log",
    conda:
        lambda w: environment(model_environment(w))
    threads: model_threads
    resources:
        gpu=lambda w: int(uses_gpu(w)),
        slurm_partition=model_partition,
        mem_mb=model_resource(with_encoder=16000, without=2000),
        runtime=model_resource(with_encoder=360, without=10),
    params:
        code=lambda w: model_code("train_model", "training", w),
        recipe=lambda w: model_of(w).recipe,
        settings=lambda w: model_of(w).settings,
        seed=lambda w: derive_seed(STUDY.seed, "train", w.corpus, w.model),
        encoder_files=lambda w: listing_digest(local_encoder(w)),
        hardware=model_hardware,
        # Not an output: Snakemake would delete it when the job fails.
        checkpoints=lambda w, output: f"{RESULTS}/checkpoints/{w.corpus}/{w.model}",
        checkpoint_seconds=lambda w, output: STUDY.hardware["checkpoint_seconds"],
    script:
        "../scripts/train_model.py"


rule score_pairs:
    input:
        folder=rules.train_model.output.folder,
        corpus=rules.filter_corpus.output.corpus,
        pairs=rules.sample_pairs.output.pairs,
    output:
        scores=f"{RESULTS}/scores/{RUN}.parquet",
    log:
        f"{RESULTS}/logs/score_pairs/{{corpus}}.{{model}}.log",
    conda:
        lambda w: environment(model_environment(w))
    threads: model_threads
    resources:
        gpu=lambda w: int(uses_gpu(w)),
        slurm_partition=model_partition,
        mem_mb=model_resource(with_encoder=16000, without=4000),
        runtime=model_resource(with_encoder=90, without=10),
    params:
        code=lambda w: model_code("score_pairs", "models", w),
        hardware=model_hardware,
    script:
        "../scripts/score_pairs.py"
