# Needs a corpus's eligible texts and pairs. Makes a model folder, its scores on held-out pairs and
# its embeddings. These rules serve every model, also those that an experiment retrains.

RUN = "{corpus}/{model}"


rule train_model:
    input:
        corpus=rules.filter_corpus.output.corpus,
        pairs=model_pairs,
        pretrained=lambda w: declarable(pretrained(w)),
    output:
        folder=directory(f"{RESULTS}/models/{RUN}"),
    log:
        f"{RESULTS}/logs/train_model/{{corpus}}.{{model}}.log",
    priority: urgency
    conda:
        model_environment
    threads: training_threads
    resources:
        gpu=lambda w: gpus(w) * processes(w),
        nodes=1,  # or Slurm may spread the GPUs over several
        slurm_partition=model_partition,
        mem_mb=needed("mem_mb", to_train),
        runtime=needed("runtime", to_train),
    params:
        code=lambda w: model_code("train_model", "fit", w),
        recipe=lambda w: model_of(w).recipe,
        settings=lambda w: model_of(w).settings,
        seed=lambda w: seed_of("train", w, model_of(w).seeded_as),
        pretrained=lambda w, input: pretrained(w),
        pretrained_files=pretrained_listing,
        hardware=model_hardware,
        processes=lambda w, threads: processes(w),
        # Not an output: Snakemake would delete it when the job fails.
        checkpoints=lambda w, output: f"{RESULTS}/checkpoints/{w.corpus}/{w.model}",
        checkpoint_seconds=lambda w, output: STUDY.hardware["checkpoint_seconds"],
    script:
        "../scripts/train_model.py"


rule score_pairs:
    input:
        folder=rules.train_model.output.folder,
        corpus=rules.filter_corpus.output.corpus,
        pairs=model_pairs,
    output:
        scores=f"{RESULTS}/scores/{RUN}.parquet",
    log:
        f"{RESULTS}/logs/score_pairs/{{corpus}}.{{model}}.log",
    priority: urgency
    conda:
        model_environment
    threads: model_threads
    resources:
        gpu=gpus,
        slurm_partition=model_partition,
        mem_mb=needed("mem_mb", to_score),
        runtime=needed("runtime", to_score),
    params:
        code=lambda w: model_code("score_pairs", "load", w),
        hardware=model_hardware,
    script:
        "../scripts/score_pairs.py"


rule embed_texts:
    input:
        folder=rules.train_model.output.folder,
        corpus=rules.filter_corpus.output.corpus,
        splits=rules.sample_pairs.output.splits,
    output:
        embeddings=f"{RESULTS}/embeddings/{RUN}.parquet",
    log:
        f"{RESULTS}/logs/embed_texts/{{corpus}}.{{model}}.log",
    conda:
        model_environment
    threads: model_threads
    resources:
        gpu=gpus,
        slurm_partition=model_partition,
        mem_mb=needed("mem_mb", to_read_test_texts),
        runtime=needed("runtime", to_read_test_texts),
    params:
        code=lambda w: model_code("embed_texts", "load", w),
        hardware=model_hardware,
    script:
        "../scripts/embed_texts.py"


rule cross_validate:
    input:
        corpus=rules.filter_corpus.output.corpus,
        pretrained=lambda w: declarable(pretrained(w)),
    output:
        folder=directory(f"{RESULTS}/folds/{RUN}"),
        scores=f"{RESULTS}/folds/{RUN}.parquet",
    log:
        f"{RESULTS}/logs/cross_validate/{{corpus}}.{{model}}.log",
    conda:
        model_environment
    threads: model_threads
    resources:
        gpu=gpus,
        slurm_partition=model_partition,
        mem_mb=needed("mem_mb", to_cross_validate),
        runtime=needed("runtime", to_cross_validate),
    params:
        code=lambda w: model_code("cross_validate", "fit", w),
        recipe=lambda w: model_of(w).recipe,
        settings=lambda w: model_of(w).settings,
        folds=lambda w: {
            "pairs": corpus_of(w).pairs,
            "folds": corpus_of(w).settings["cross_validation"]["folds"],
            "seed": seed_of("folds", w),
        },
        seed=lambda w: seed_of("train", w, model_of(w).seeded_as),
        pretrained=lambda w, input: pretrained(w),
        pretrained_files=pretrained_listing,
        hardware=model_hardware,
    script:
        "../scripts/cross_validate.py"
