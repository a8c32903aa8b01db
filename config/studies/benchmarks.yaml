# The field's public benchmarks, beside their published figures: see docs/experiments.md.
corpus_defaults: {base: "https://u.cs.biu.ac.il/~koppel/blogs/"}
corpora:
  blogs:
    format: blogs
    source: blogs.zip
    filters: {max_texts_per_domain: 6}
    models: [static]
experiments: [benchmarks]

# The rest keeps the study within reach of one CPU core. The authors are those of `recipes`.
filters: {min_texts: 5, max_authors: 1000}
splits: {train: 0.6, dev: 0.1, test: 0.3}
pairs: {per_author: 3}
models:
  static: {layout: ignored}
benchmarks:
  max_words: {static: 20000}
