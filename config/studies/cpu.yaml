# The first paper with one-layer encoders: 1,000 authors a corpus, at a size that two CPU cores can run.
# Bring the files: Reddit comments with Pushshift's fields, and the Blog Authorship Corpus.
corpus_defaults: {base: data}
corpora:
  reddit:
    format: pushshift
    source: reddit_comments.ndjson.zst
    filters: {min_texts_per_domain: 1, max_texts_per_domain: 5, max_domains: 5}
    probed: {max_classes: 5}
    models: [random, glad, fvd, adhominem, bert-concat, sbert, roberta-concat, sroberta, untrained, domain]
    experiments:
      [ordering, word_classes, tokenizers, idiolects, partitions, analogies, hyperparameters, probes]
  blogs:
    format: blogs
    source: blogs.zip
    filters: {max_texts_per_domain: 6}
    models: [random, glad, fvd, adhominem, sbert, sroberta, untrained, domain]
    experiments: [ordering, word_classes, idiolects, partitions, analogies, probes]

filters: {min_texts: 5, max_authors: 1000}
splits: {train: 0.6, dev: 0.1, test: 0.3}
pairs: {per_author: 3}

recipes:
  siamese: {layers: 1, learning_rate: 1.0e-4, batch_pairs: 32, epochs: 10}
  concat: {epochs: 1, max_pairs: 640, mask_rate: 0}
  lstm: {width: 100, batch_pairs: 32, epochs: 2}
  fvd: {batch_pairs: 256, epochs: 50}

# Only sroberta trains until it stops early. The others get the same 640 pairs, once.
models:
  sbert: {batch_pairs: 16, epochs: 1, max_pairs: 640}
retraining: {batch_pairs: 16, epochs: 1, max_pairs: 640}

analysed: {ablated: [sroberta]}
sweep: [{same_margin: 0.8, different_margin: 0.2}, {alpha: 5}]
analogies: {texts: 150, graded_texts: 100, graded_markers: 4}
probed: {max_texts: 600}
probes: {seeds: 2, epochs: 1, learning_rate: 1.0e-4, batch_texts: 16}

hardware: {checkpoint_seconds: 120, models_at_once: 2}
