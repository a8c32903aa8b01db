# Needs the analysed model. Makes the rows of the style shifts' tables and the points of Figure 1.

from idiolect.workflow.tables import ANALOGY_TABLES


rule shift_styles:
    input:
        folder=model_folder,
        corpus=rules.filter_corpus.output.corpus,
        splits=rules.sample_pairs.output.splits,
    output:
        **{table: f"{ANALYSES}/{table}.json" for table in ANALOGY_TABLES},
    log:
        f"{RESULTS}/logs/shift_styles/{{corpus}}.log",
    conda:
        model_environment
    threads: model_threads
    resources:
        gpu=gpus,
        slurm_partition=model_partition,
        mem_mb=needed("mem_mb", to_read_test_texts),
        runtime=needed("runtime", to_read_test_texts),
    params:
        code=lambda w: model_code("shift_styles", "models", w),
        settings=lambda w: corpus_of(w).analogies,
        shifts=lambda w: STUDY.shifts,
        seed=lambda w: seed_of("analogies", w),
        hardware=model_hardware,
    script:
        "../scripts/shift_styles.py"
