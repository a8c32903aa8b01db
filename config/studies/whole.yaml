# What two CPU cores can do with every author of three corpora: the models without transformer
# layers, the topic control and the fingerprints. Bring the files that docs/results.md names.
corpus_defaults: {base: data}
corpora:
  reddit:
    format: pushshift
    source: reddit_comments.ndjson.zst
    filters: {min_texts_per_domain: 1, min_texts: 5}
    splits: {train: 0.6, dev: 0.1, test: 0.3}
    models: [ngram, static, topic, domain]
    experiments: [calibration]
  blogs:
    format: blogs
    source: blogs.zip
    models: [ngram, static, topic, domain]
    split_half: {texts: [10, 16, 22, 30]}
    fingerprints: {mapped: [fused]}
  tweets:
    format: table
    source: congress_tweets.csv.gz
    columns: {author: screen_name, time: created_at}
    filters: {min_words: 20}
    splits: {train: 0.25, dev: 0.05, test: 0.7}
    pairs: {per_training_author: 100}
    probed: {attributes: [party]}
    models: [static]
    stability: {min_texts: 20}

models:
  topic: {recipe: pretrained}

experiments: [split_half, stability, sociolects, influence, calibration]
hardware: {models_at_once: 2}
