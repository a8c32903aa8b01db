# Every kind of job, with full-size models on a little simulated data: run it before `paper`.
# Its figures say nothing of style. See docs/cluster.md.
corpora:
  reviews:
    format: amazon
    source: simulated:400
    prices: simulated:400
    parts: [all] # only so that the job which counts a corpus's parts runs too
    splits: {train: 0.5, dev: 0.1, test: 0.4}
    experiments: [tokenizers, idiolects, analogies, probes, calibration, layout, transfer]
  blogs:
    format: blogs
    source: simulated:60
    models: []
    experiments: [split_half, stability, sociolects, influence]
    probed: {attributes: [gender]}

# One model of each recipe, for one epoch.
recipes:
  siamese: {epochs: 1}
  contrastive: {epochs: 1, batch_pairs: 128}
  lstm: {epochs: 1}
  adhominem: {epochs: 1}
  fvd: {epochs: 2, max_pairs: 500}
models: {sbert: null, tokengram: {}, topic: {recipe: pretrained}}
tokenizers: {word-50k: null, bert-uncased: null, bert-cased: null, roberta: null}
analysed: {ablated: [], compared: []}

analogies: {texts: 100, graded_texts: 50, graded_markers: 2}
probed: {max_texts: 300}
probes: {seeds: 1, epochs: 1}
calibration: {models: [sroberta], max_authors: 40}
layout: {models: [sroberta]}
transfer: {case_authors: 20, reference_authors: 20, min_words: 50}
fingerprints: {methods: [pv-dm], mapped: [fused]}
population: {min_texts: 4}
split_half: {authors: [20], few_authors: 20, dimensions: [25], texts: [4]}
stability: {min_texts: 3}
retrieval: {attempts: 3}

preflight:
  # The paper's counts, and all of the Blog Authorship Corpus's authors.
  authors: {amazon: 128495, reddit: 55368, blogs: 19320}
  paper: {}
