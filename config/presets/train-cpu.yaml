# `idiolect train` without a GPU, for any model but `static` and `ngram`.
recipes:
  siamese: {layers: 1, learning_rate: 1.0e-4, batch_pairs: 32, max_pairs: 3000}
  contrastive: {layers: 1, batch_pairs: 64, max_pairs: 3000}
  lstm: {batch_pairs: 32, max_pairs: 3000}
  adhominem: {max_pairs: 6000}
  fvd: {batch_pairs: 256, max_pairs: 6000}
  glad: {max_pairs: 6000}
filters: {max_authors: 1000}
pairs: {per_author: 3}
calibration: {max_authors: 100}
