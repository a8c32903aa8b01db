# Needs the network, so it runs on the submitting host. Makes resources/, which studies share.
# Snakemake does not track params that take `output`, so no edit fetches a file again.

DOWNLOADS = STUDY.downloads()
ENCODERS = STUDY.encoders()


rule retrieve_file:
    input:
        groups=lambda w: paths(filter(None, [DOWNLOADS[w.key][0].groups])),
    output:
        file="resources/downloads/{key}",
    log:
        "resources/logs/retrieve_file/{key}.log",
    wildcard_constraints:
        key=any_of(key for key, (_, kept) in DOWNLOADS.items() if kept),
    priority: 4
    localrule: True
    conda:
        environment("retrieve")
    resources:
        downloads=1,
        mem_mb=500,
    params:
        source=lambda w, output: DOWNLOADS[w.key][0].request(),
        settings=lambda w, output: STUDY.retrieval,
    script:
        "../scripts/retrieve_file.py"


use rule retrieve_file as retrieve_temporary_file with:
    output:
        file=temp("resources/downloads/{key}"),
    wildcard_constraints:
        key=any_of(key for key, (_, kept) in DOWNLOADS.items() if not kept),
    localrule: True  # `use rule` does not inherit it


rule retrieve_encoder:
    output:
        folder=directory("resources/encoders/{encoder}"),
    log:
        "resources/logs/retrieve_encoder/{encoder}.log",
    wildcard_constraints:
        encoder=any_of(ENCODERS),
    priority: download_urgency
    localrule: True
    conda:
        environment("retrieve")
    resources:
        downloads=1,
        mem_mb=1000,
    params:
        name=lambda w, output: ENCODERS[w.encoder].name,
        revision=lambda w, output: ENCODERS[w.encoder].revision,
        with_weights=lambda w, output: ENCODERS[w.encoder].with_weights,
        settings=lambda w, output: STUDY.retrieval,
    script:
        "../scripts/retrieve_encoder.py"
