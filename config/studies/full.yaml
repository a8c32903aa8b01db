# The encoders with all 12 layers, on the authors and pairs of the `whole` study. It needs a GPU.
corpus_defaults: {base: data}
corpora:
  reddit:
    format: pushshift
    source: reddit_comments.ndjson.zst
    filters: {min_texts_per_domain: 1, min_texts: 5}
    splits: {train: 0.6, dev: 0.1, test: 0.3}
    models: &models [sroberta, sroberta-256, contrastive, discriminant, static, untrained]
    experiments: [ordering, word_classes, idiolects, analogies]
  blogs:
    format: blogs
    source: blogs.zip
    models: *models

experiments: []
analysed: {ablated: [sroberta], compared: []}

recipes:
  siamese: {batch_pairs: 32, epochs: 10}
  contrastive: {batch_pairs: 64, epochs: 10}

models:
  # The paper's batch and epochs, in passes small enough to share a card.
  sroberta-256: {recipe: siamese, batch_pairs: 256, micro_batch_pairs: 64, epochs: 5}
  # `contrastive` as it is before its first step: at this rate no weight moves.
  discriminant: {recipe: contrastive, learning_rate: 1.0e-20, epochs: 1}
