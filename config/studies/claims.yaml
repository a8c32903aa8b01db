# The papers' 14 claims on four real corpora, at a size that two CPU cores run in a few hours.
# Bring the files that docs/results.md names.
corpus_defaults: {base: data}
corpora:
  hotels:
    format: table
    source: hotel_reviews.csv.gz
    columns: {domain: city, item: hotel, price: price}
    splits: {train: 0.5, dev: 0.1, test: 0.4}
    pairs: {per_training_author: 3}
    models: [sroberta, glad, fvd, static, tokengram, domain]
    analysed: {model: sroberta, compared: [static]}
    experiments: [
      ordering, word_classes, tokenizers, idiolects, partitions, analogies, hyperparameters, probes,
      split_half, stability, sociolects, influence,
    ]
    probed: {max_classes: 10}
    probes: {families: [lexical, stylometric, frozen]} # fine-tuning 12 layers would take hours
    population: {min_texts: 4}
    stability: {min_texts: 2}
  reddit:
    format: pushshift
    source: reddit_comments.ndjson.zst
    filters: {min_texts: 5, min_domains: 2}
    splits: {train: 0.5, dev: 0.2, test: 0.3}
    experiments: [
      ordering, word_classes, tokenizers, idiolects, partitions, hyperparameters, probes,
      split_half, stability, sociolects, influence,
    ]
    models: &fast [static, tokengram, domain]
    probed: {max_classes: 10}
  blogs:
    format: blogs
    source: blogs.zip
    filters: {min_texts: 5, max_texts_per_domain: 6}
    splits: {train: 0.4, dev: 0.2, test: 0.4}
    models: *fast
  tweets:
    format: table
    source: congress_tweets.csv.gz
    columns: {author: screen_name, time: created_at}
    filters: {min_words: 20, max_texts_per_domain: 50}
    splits: {train: 0.2, dev: 0.15, test: 0.65}
    pairs: {per_author: 12, per_training_author: 30}
    models: *fast
    stability: {min_texts: 20}

experiments: [
  ordering, word_classes, tokenizers, idiolects, partitions, hyperparameters,
  split_half, stability, sociolects, influence,
]
filters: {min_texts_per_domain: 1, min_domains: 1}
pairs: {per_author: 2}

recipes:
  siamese: {layers: 1} # for the probe that is fine-tuned on Reddit
  fvd: {batch_pairs: 256, epochs: 50}
models:
  # All 12 layers, for one pass over 2,880 pairs. So few pairs need smaller steps than the paper's.
  sroberta: {layers: null, learning_rate: 2.0e-5, batch_pairs: 16, epochs: 1, max_pairs: 2880}
  glad: {max_pairs: 2880} # its rivals get as many
  fvd: {max_pairs: 2880}
  tokengram: {tokenizer: FacebookAI/roberta-base}

analysed: {model: static, retrained: static, ablated: [static, tokengram], compared: []}
tokenizers:
  word-30k: {recipe: tokengram}
  word-50k: null
  bert-uncased: null
  bert-cased: {recipe: tokengram}
  roberta: {recipe: tokengram}
sweep: [{shapes: 0}, {max_tokens: 50}]
analogies: {texts: 80, graded_texts: 50, graded_markers: 4}
probes: {seeds: 1, epochs: 2, learning_rate: 2.0e-4, batch_texts: 32}

fingerprints: {methods: [pv-dm, tfidf], mapped: [glove]}
# The `whole` study has these controls and curves.
split_half: {controls: false, authors: [], dimensions: [], texts: []}

hardware: {checkpoint_seconds: 300, models_at_once: 2}
