# `idiolect run --corpus` without a GPU: what a few cores do in some minutes.
recipes:
  siamese: {layers: 1, learning_rate: 1.0e-4, batch_pairs: 16, epochs: 1, max_pairs: 640}
  contrastive: {layers: 1, batch_pairs: 64, epochs: 1, max_pairs: 960}
  static: {max_pairs: 20000}
  ngram: {max_pairs: 4000}
  glad: {max_pairs: 2000}
  fvd: {batch_pairs: 128, epochs: 30, max_pairs: 1000}
  tokengram: {max_pairs: 4000}
models: {sbert: null, roberta-concat: null, adhominem: null}
tokenizers: {word-50k: null, bert-uncased: null, bert-cased: null}
analysed: {model: static, ablated: [static, tokengram], compared: [ngram]}
retraining: {max_pairs: 4000}
sweep: [{shapes: 0}, {max_tokens: 50}]
filters: {max_texts_per_domain: 30}
analogies: {graded_markers: 4}
probed: {max_texts: 400}
probes: {seeds: 1, epochs: 1, learning_rate: 2.0e-4, batch_texts: 8}
author_vectors: {epochs: 5}
split_half: {dimensions: [25, 100]}
calibration: {models: [static]}
layout: {models: [static, ngram, glad]}
hardware: {checkpoint_seconds: 120, models_at_once: 2}
