# What `idiolect run --corpus` and `idiolect train` start from: filters that few corpora fail.
filters: {min_words: 50, min_texts_per_domain: 1, min_domains: 1, min_texts: 2}
splits: {train: 0.55, dev: 0.1, test: 0.35}
experiments: [
  ordering, word_classes, tokenizers, idiolects, partitions, analogies, hyperparameters, probes,
  split_half, stability, sociolects, influence, calibration, layout,
]
