# `contrastive` against `sroberta` at one layer, on the authors and pairs of the `cpu` study.
corpus_defaults: {base: data}
corpora:
  reddit:
    format: pushshift
    source: reddit_comments.ndjson.zst
    filters: {min_texts_per_domain: 1, max_texts_per_domain: 5, max_domains: 5}
    probed: {max_classes: 5, max_texts: 600}
    experiments: [probes]
  blogs:
    format: blogs
    source: blogs.zip
    filters: {max_texts_per_domain: 6}
    models: [sroberta, sroberta-slow, sroberta-fast, ngram, static, contrastive, brief, topic]

filters: {min_texts: 5, max_authors: 1000}
splits: {train: 0.6, dev: 0.1, test: 0.3}
pairs: {per_author: 3}
experiments: []
analysed: {model: contrastive}
probes: {seeds: 2, epochs: 1, learning_rate: 1.0e-4, batch_texts: 16}

recipes:
  siamese: {layers: 1, learning_rate: 1.0e-4, batch_pairs: 32, epochs: 10}
  contrastive: {layers: 1, batch_pairs: 64, epochs: 10}

models:
  sroberta-slow: {learning_rate: 3.0e-5}
  sroberta-fast: {learning_rate: 3.0e-4}
  contrastive-fast: {recipe: contrastive, learning_rate: 1.0e-4}
  brief: {recipe: contrastive, epochs: 1, max_pairs: 960}
  plain: {recipe: contrastive, learning_rate: 3.0e-4, warm_texts: 0, shapes: 0}
  no-shapes: {recipe: contrastive, shapes: 0}
  mixed: {recipe: contrastive, epochs: 1, mix_layers: true}
  masked: {recipe: contrastive, epochs: 1, mask_rate: 0.3, masked: content}
  across: {recipe: contrastive, epochs: 1, across_domains: true}
  topic: {recipe: pretrained}
  random: null
  glad: null
  fvd: null
  adhominem: null
  sbert: null
  roberta-concat: null
  untrained: null

hardware: {checkpoint_seconds: 120, models_at_once: 2}
