# Neural models on an NVIDIA GPU. The two torch environments pin the same libraries.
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
  - pytorch=2.10.0=cuda129*
  - safetensors=0.7.0
  - scikit-learn=1.9.1
  - scipy=1.18.1
  - spacy=3.8.11
  - spacy-model-en_core_web_sm=3.8.0
  - threadpoolctl=3.7.0
  - tokenizers=0.22.2
  - tqdm=4.70.1
  - transformers=5.9.0
  # torch.compile builds each kernel's launcher on the node, with a C compiler and cuda.h.
  - cuda-cudart-dev=12.9.79
  - gcc=14.4.0
  - gxx=14.4.0
  - sysroot_linux-64=2.28
  - pip
  - pip:
      - sentence_transformers==6.3.0
variables:
  # For Blackwell cards Triton wants a `ptxas-blackwell`, which conda's package does not bring.
  # The `ptxas` of CUDA 12.9, which it has put on PATH, knows those cards.
  TRITON_PTXAS_BLACKWELL_PATH: ptxas
