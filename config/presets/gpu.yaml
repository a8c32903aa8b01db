# `idiolect run --corpus` with a GPU. Smaller batches than the paper's give a small corpus its steps.
recipes:
  siamese: {batch_pairs: 64, learning_rate: 2.0e-5, max_pairs: 100000}
  contrastive: {batch_pairs: 128, max_pairs: 200000}
  glad: {max_pairs: 50000}
  fvd: {max_pairs: 50000}
retraining: {max_pairs: 20000}
filters: {max_texts_per_domain: 200}
probed: {max_texts: 20000}
hardware: {compile: false}
