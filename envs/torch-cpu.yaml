# Neural models on a CPU. The two torch environments pin the same libraries.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - ftfy=6.3.1
  - gensim=4.4.0
  - nltk=3.10.3
  - numpy=2.5.4
  - pandas=3.0.6
  - pyarrow=24.0.0
  - pytorch=2.10.0=cpu*
  - safetensors=0.7.0
  - scikit-learn=1.9.1
  - scipy=1.18.1
  - spacy=3.8.11
  - spacy-model-en_core_web_sm=3.8.0
  - threadpoolctl=3.7.0
  - tokenizers=0.22.2
  - tqdm=4.70.1
  - transformers=5.9.0
  - pip
  - pip:
      - sentence_transformers==6.3.0
