# Needs a model and its test authors. Makes a copy of the model that gives likelihood ratios, and
# the rows that say how good those are.

from idiolect.workflow.tables import CALIBRATION_TABLES


rule calibrate_model:
    input:
        folder=rules.train_model.output.folder,
        corpus=rules.filter_corpus.output.corpus,
        splits=rules.sample_pairs.output.splits,
    output:
        **{table: f"{ANALYSES}/{table}/{{model}}.json" for table in CALIBRATION_TABLES},
        folder=directory(f"{RESULTS}/calibrated/{RUN}"),
    log:
        f"{RESULTS}/logs/calibrate_model/{{corpus}}.{{model}}.log",
    conda:
        model_environment
    threads: model_threads
    resources:
        gpu=gpus,
        slurm_partition=model_partition,
        mem_mb=needed("mem_mb", to_calibrate),
        runtime=needed("runtime", to_calibrate),
    params:
        code=lambda w: model_code("calibrate_model", "models", w),
        max_authors=lambda w: corpus_of(w).calibration["max_authors"],
        seed=lambda w: seed_of("calibration", w),
        hardware=model_hardware,
    script:
        "../scripts/calibrate_model.py"
