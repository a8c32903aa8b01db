# Needs the cleaned corpus, and for some methods a trained encoder. Makes one vector an author, and
# the rows of the tables of Perifanos, Florou & Goutsos.

from idiolect.workflow.tables import INFLUENCE_TABLES, SOCIOLECT_TABLES

PRINTS = f"{RESULTS}/fingerprints/{{corpus}}"


rule collect_writing:
    input:
        corpus=rules.clean_corpus.output.corpus,
        splits=rules.sample_pairs.output.splits,
    output:
        texts=f"{PRINTS}/texts.parquet",
        authors=f"{PRINTS}/authors.parquet",
        funnel=f"{PRINTS}/population.json",
    log:
        f"{RESULTS}/logs/collect_writing/{{corpus}}.log",
    conda:
        environment("text")
    threads: 8
    resources:
        mem_mb=memory(8000, per_input_gb=300),
        runtime=minutes(30, per_input_gb=10),
    params:
        code=code("collect_writing"),
        settings=lambda w: corpus_of(w).population,
        seed=lambda w: seed_of("population", w),
    script:
        "../scripts/collect_writing.py"


rule embed_writing:
    input:
        folder=rules.train_model.output.folder,
        texts=rules.collect_writing.output.texts,
    output:
        embeddings=f"{PRINTS}/embeddings/{{model}}.parquet",
    log:
        f"{RESULTS}/logs/embed_writing/{{corpus}}.{{model}}.log",
    conda:
        model_environment
    threads: model_threads
    resources:
        gpu=gpus,
        slurm_partition=model_partition,
        mem_mb=memory(12000),
        runtime=minutes(30, per_input_gb=120),
    params:
        code=lambda w: model_code("embed_writing", "models", w),
        hardware=model_hardware,
    script:
        "../scripts/embed_writing.py"


rule match_halves:
    input:
        texts=rules.collect_writing.output.texts,
        authors=rules.collect_writing.output.authors,
        encoder=method_encoder,
    output:
        rows=f"{PRINTS}/{{method}}/split_half.json",
    log:
        f"{RESULTS}/logs/match_halves/{{corpus}}.{{method}}.log",
    conda:
        environment("text")
    threads: method_threads
    resources:
        mem_mb=memory(8000),
        runtime=minutes(60, per_input_gb=3000),
    params:
        code=method_code("match_halves"),
        method=method_arguments,
        settings=lambda w: {
            "settings": corpus_of(w).split_half,
            "reported_authors": corpus_of(w).population["reported_authors"],
            "k": corpus_of(w).fingerprints["top_k"],
        },
    script:
        "../scripts/match_halves.py"


rule match_years:
    input:
        texts=rules.collect_writing.output.texts,
        authors=rules.collect_writing.output.authors,
        encoder=method_encoder,
    output:
        rows=f"{PRINTS}/{{method}}/stability.json",
    log:
        f"{RESULTS}/logs/match_years/{{corpus}}.{{method}}.log",
    conda:
        environment("text")
    threads: method_threads
    resources:
        mem_mb=memory(8000),
        runtime=minutes(60, per_input_gb=600),
    params:
        code=method_code("match_years"),
        method=method_arguments,
        settings=lambda w: {
            "settings": corpus_of(w).stability,
            "k": corpus_of(w).fingerprints["top_k"],
        },
    script:
        "../scripts/match_years.py"


rule fingerprint_authors:
    input:
        texts=rules.collect_writing.output.texts,
        authors=rules.collect_writing.output.authors,
        encoder=method_encoder,
    output:
        fingerprints=f"{PRINTS}/{{method}}/fingerprints.parquet",
    log:
        f"{RESULTS}/logs/fingerprint_authors/{{corpus}}.{{method}}.log",
    conda:
        environment("text")
    threads: method_threads
    resources:
        mem_mb=memory(8000),
        runtime=minutes(60, per_input_gb=600),
    params:
        code=method_code("fingerprint_authors"),
        method=method_arguments,
    script:
        "../scripts/fingerprint_authors.py"


rule find_sociolects:
    input:
        texts=rules.collect_writing.output.texts,
        authors=rules.collect_writing.output.authors,
        fingerprints=rules.fingerprint_authors.output.fingerprints,
        attributes=lambda w: collect(
            rules.read_attribute.output.table, corpus=w.corpus, attribute=corpus_of(w).known
        ),
    output:
        **{table: f"{PRINTS}/{{method}}/{table}.json" for table in SOCIOLECT_TABLES},
    log:
        f"{RESULTS}/logs/find_sociolects/{{corpus}}.{{method}}.log",
    conda:
        environment("text")
    resources:
        mem_mb=memory(8000),
        runtime=minutes(60),
    params:
        code=code("find_sociolects"),
        settings=lambda w: corpus_of(w).sociolects,
        seed=lambda w: seed_of("sociolects", w),
    script:
        "../scripts/find_sociolects.py"


rule trace_influence:
    input:
        authors=rules.collect_writing.output.authors,
        fingerprints=rules.fingerprint_authors.output.fingerprints,
    output:
        **{table: f"{PRINTS}/{{method}}/{table}.json" for table in INFLUENCE_TABLES},
        backbone=f"{PRINTS}/{{method}}/backbone.parquet",
    log:
        f"{RESULTS}/logs/trace_influence/{{corpus}}.{{method}}.log",
    conda:
        environment("text")
    resources:
        mem_mb=memory(4000),
        runtime=minutes(60),
    params:
        code=code("trace_influence"),
        settings=lambda w: {"settings": corpus_of(w).influence, "show_names": STUDY.show_names},
    script:
        "../scripts/trace_influence.py"
