# Needs embeddings. Makes each test author's distinctiveness and consistency, the rows of their
# tables, and the pairs on which the thirds of those authors are retrained.

from idiolect.workflow.tables import IDIOLECT_TABLES

ANALYSES = f"{RESULTS}/analyses/{{corpus}}"


rule score_authors:
    input:
        folder=rules.train_model.output.folder,
        embeddings=rules.embed_texts.output.embeddings,
    output:
        authors=f"{ANALYSES}/authors/{{model}}.parquet",
        texts=f"{ANALYSES}/texts/{{model}}.parquet",
    log:
        f"{RESULTS}/logs/score_authors/{{corpus}}.{{model}}.log",
    conda:
        environment("text")
    resources:
        mem_mb=memory(4000, per_input_gb=1500),
        runtime=minutes(30, per_input_gb=15),
    params:
        code=code("score_authors"),
        settings=lambda w: corpus_of(w).idiolects,
        # Every model is shown the same draws.
        seed=lambda w: seed_of("idiolects", w),
    script:
        "../scripts/score_authors.py"


rule describe_idiolects:
    input:
        corpus=rules.filter_corpus.output.corpus,
        folders=of_compared(rules.train_model.output.folder),
        authors=of_compared(rules.score_authors.output.authors),
        texts=of_compared(rules.score_authors.output.texts),
    output:
        **{table: f"{ANALYSES}/{table}.json" for table in IDIOLECT_TABLES},
    log:
        f"{RESULTS}/logs/describe_idiolects/{{corpus}}.log",
    conda:
        environment("text")
    resources:
        mem_mb=memory(8000),
        runtime=minutes(30),
    params:
        code=code("describe_idiolects"),
        models=lambda w: corpus_of(w).experiments.compared,
    script:
        "../scripts/describe_idiolects.py"


rule partition_authors:
    input:
        corpus=rules.filter_corpus.output.corpus,
        pairs=rules.sample_pairs.output.pairs,
        authors=lambda w: rules.score_authors.output.authors.format(
            corpus=w.corpus, model=model_name(w)
        ),
    output:
        pairs=[f"{CORPUS}/partitions/{partition}.parquet" for partition in PARTITIONS],
    log:
        f"{RESULTS}/logs/partition_authors/{{corpus}}.log",
    conda:
        environment("text")
    resources:
        mem_mb=memory(4000, per_input_gb=2000),
        runtime=minutes(30, per_input_gb=5),
    params:
        code=code("partition_authors"),
        settings=lambda w: corpus_of(w).partitions | {"pairs": corpus_of(w).pairs},
        seed=lambda w: seed_of("partitions", w),
    script:
        "../scripts/partition_authors.py"
