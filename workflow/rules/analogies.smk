# Needs the analysed model. Makes the rows of the style shifts' tables and the points of Figure 1.

from idiolect.study.tables import ANALOGY_TABLES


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
        mem_mb=needed("mem_mb"),
        runtime=needed("minutes", share=0.5),
    params:
        code=lambda w: model_code("shift_styles", "models", w),
        settings=lambda w: corpus_of(w).analogies,
        shifts=lambda w: STUDY.shifts,
        seed=lambda w: derive_seed(STUDY.seed, "analogies", w.corpus),
        hardware=model_hardware,
    script:
        "../scripts/shift_styles.py"
