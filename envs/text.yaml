# Corpora, fingerprints, tables, figures and the models that need no torch.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - babel=2.18.0
  - chardet=7.4.3
  - ftfy=6.3.1
  - gensim=4.4.0
  - jinja2=3.1.6
  - lxml=6.1.3
  - matplotlib-base=3.11.2
  - nltk=3.10.3
  - numpy=2.5.4
  - openpyxl=3.1.5
  - pandas=3.0.6
  - polars=1.44.2
  - pyarrow=24.0.0
  - python-dateutil=2.9.0.post0
  - python-duckdb=1.5.1
  - python-isal=1.8.0
  - pyzstd=0.19.1
  - scikit-learn=1.9.1
  - scipy=1.18.1
  - tqdm=4.70.1
  - xlrd=2.0.2
  - pip
  - pip:
      - conllu==6.2.6
      - pypdfium2==5.16.1
      # Later versions download a dictionary at run time, and scores move between versions.
      - textstat==0.7.8
