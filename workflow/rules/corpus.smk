# Needs a corpus's source files. Makes its tables of texts, splits, pairs, prices and attributes.
# Settings go into one dict a rule, because Snakemake overlooks two params that swap values.

CORPUS = f"{RESULTS}/corpora/{{corpus}}"


rule simulate_reviews:
    output:
        archive="resources/simulated/{kind}-{authors}.zip",
    log:
        "resources/logs/simulate_reviews/{kind}-{authors}.log",
    wildcard_constraints:
        kind="reviews|blogs",
    priority: 5
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=1000,
    params:
        code=code("simulate_reviews"),
    script:
        "../scripts/simulate_reviews.py"


rule read_source:
    input:
        sources=lambda w: declarable(paths(corpus_of(w).texts[w.part])),
    output:
        records=f"{CORPUS}/records/{{part}}.parquet",
    log:
        f"{RESULTS}/logs/read_source/{{corpus}}.{{part}}.log",
    priority: 5  # before further downloads, so that archives do not pile up
    conda:
        environment("text")
    resources:
        mem_mb=memory(6000),
        runtime=minutes(30, per_input_gb=10),
    params:
        code=lambda w: format_code("read_source", w),
        sources=lambda w: described(corpus_of(w).texts[w.part]),
        paths=lambda w: paths(corpus_of(w).texts[w.part]),
        optional=lambda w, input: corpus_of(w).texts[w.part][0].optional,
        settings=lambda w: reading_settings(w)
        | {"skip_below_words": corpus_of(w).origin["skip_below_words"]},
    script:
        "../scripts/read_source.py"


rule read_prices:
    input:
        sources=lambda w: declarable(paths(corpus_of(w).prices[w.part])),
    output:
        prices=f"{CORPUS}/prices/{{part}}.parquet",
        counts=f"{CORPUS}/prices/{{part}}.json",
    log:
        f"{RESULTS}/logs/read_prices/{{corpus}}.{{part}}.log",
    priority: 5
    conda:
        environment("text")
    resources:
        mem_mb=memory(4000),
        runtime=minutes(30, per_input_gb=10),
    params:
        code=lambda w: format_code("read_prices", w),
        sources=lambda w: described(corpus_of(w).prices[w.part]),
        paths=lambda w: paths(corpus_of(w).prices[w.part]),
        settings=lambda w: corpus_of(w).price_options,
    script:
        "../scripts/read_prices.py"


rule read_attribute:
    input:
        sources=lambda w: declarable(paths(text_sources(w))),
    output:
        table=f"{CORPUS}/attributes/{{attribute}}.parquet",
    log:
        f"{RESULTS}/logs/read_attribute/{{corpus}}.{{attribute}}.log",
    priority: 5
    conda:
        environment("text")
    resources:
        mem_mb=memory(4000),
        runtime=minutes(30, per_input_gb=10),
    params:
        code=lambda w: format_code("read_attribute", w),
        sources=lambda w: described(text_sources(w)),
        paths=lambda w: paths(text_sources(w)),
        settings=reading_settings,
    script:
        "../scripts/read_attribute.py"


rule count_parts:
    input:
        records=records_of,
    output:
        counts=f"{CORPUS}/parts.json",
    log:
        f"{RESULTS}/logs/count_parts/{{corpus}}.log",
    priority: 5
    retries: 0
    localrule: True
    conda:
        environment("text")
    resources:
        mem_mb=500,
    params:
        code=code("count_parts"),
        origins=lambda w: [
            {"part": source.part or source.name, "source": source.path}
            for source, *_ in corpus_of(w).texts.values()
        ],
        absent=lambda w: corpus_of(w).absent,
        # It takes `output`, so that another share alone retrains nothing.
        max_share=lambda w, output: corpus_of(w).origin["max_missing_share"],
    script:
        "../scripts/count_parts.py"


rule clean_corpus:
    input:
        records=records_of,
        parts=lambda w: [rules.count_parts.output.counts] if corpus_of(w).origin["parts"] else [],
    output:
        corpus=f"{CORPUS}/cleaned.parquet",
        funnel=f"{CORPUS}/cleaning.json",
    log:
        f"{RESULTS}/logs/clean_corpus/{{corpus}}.log",
    priority: 5
    conda:
        environment("text")
    threads: 8
    resources:
        mem_mb=memory(8000, per_input_gb=300),
        runtime=minutes(15, per_input_gb=3),
    params:
        code=lambda w: format_code("clean_corpus", w),
        source_format=lambda w: corpus_of(w).origin["format"],
        settings=lambda w: corpus_of(w).cleaning,
    script:
        "../scripts/clean_corpus.py"


rule filter_corpus:
    input:
        corpus=rules.clean_corpus.output.corpus,
        funnel=rules.clean_corpus.output.funnel,
    output:
        corpus=f"{CORPUS}/eligible.parquet",
        funnel=f"{CORPUS}/funnel.json",
    log:
        f"{RESULTS}/logs/filter_corpus/{{corpus}}.log",
    priority: 5
    conda:
        environment("text")
    threads: 8
    resources:
        mem_mb=memory(8000, per_input_gb=300),
        runtime=minutes(15, per_input_gb=1),
    params:
        code=code("filter_corpus"),
        seed=lambda w: seed_of("filters", w),
        settings=lambda w: corpus_of(w).filters,
    script:
        "../scripts/filter_corpus.py"


rule sample_pairs:
    input:
        corpus=rules.filter_corpus.output.corpus,
    output:
        splits=f"{CORPUS}/splits.parquet",
        pairs=f"{CORPUS}/pairs.parquet",
        counts=f"{CORPUS}/pairs.json",
    log:
        f"{RESULTS}/logs/sample_pairs/{{corpus}}.log",
    priority: 5
    conda:
        environment("text")
    resources:
        mem_mb=memory(2000, per_input_gb=2000),
        runtime=minutes(10, per_input_gb=2),
    params:
        code=code("sample_pairs"),
        seed=lambda w: seed_of("pairs", w),
        settings=lambda w: {"splits": corpus_of(w).splits, "pairs": corpus_of(w).pairs},
    script:
        "../scripts/sample_pairs.py"
