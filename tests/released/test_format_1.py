"""What commit 06ab4a6 stored still opens, and gives the values that it gave then.

The archive is that commit's own output on simulated posts, with the script that made it.
Never make it again: a later format gets an archive of its own.
"""

import tarfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

import idiolect
from idiolect.corpus.schema import CORPUS, read_texts
from idiolect.evaluation.geometry import score_authors
from idiolect.experiments.idiolects import read_embeddings
from idiolect.files import read_json
from idiolect.fingerprints.vectors import read_fingerprints
from idiolect.workflow.pipeline import score_pairs
from support.commands import result_of

ROUNDING = 5e-3 if torch.cuda.is_available() else 1e-5  # cuDNN computes in TF32
MODELS = (
    *("siamese", "siamese-function", "contrastive", "static", "ngram", "concat", "lstm"),
    *("adhominem", "fvd", "glad", "random", "untrained", "domain"),
)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder / "format-1"


@pytest.fixture(scope="module")
def expected(stored):
    return read_json(stored / "expected.json")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_its_ratios_and_vectors(stored, expected, name):
    model, then = idiolect.load(stored / "models" / name), expected["models"][name]
    first, *others = expected["texts"]
    for other, verdict in zip(others, then["verdicts"], strict=True):
        now = asdict(model.verify(first, other))
        assert now["score"] == pytest.approx(verdict["score"], abs=ROUNDING)
        assert now["likelihood_ratio"] == pytest.approx(verdict["likelihood_ratio"], rel=5e-3)
        assert now["words"] == verdict["words"]
    if "vectors" in then:
        np.testing.assert_allclose(model.embed(expected["texts"]), then["vectors"], atol=ROUNDING)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_its_scores_on_the_stored_corpus(stored, name, hardware):
    corpus, pairs = stored / "eligible.parquet", stored / "pairs.parquet"
    now = score_pairs(stored / "models" / name, corpus, pairs, hardware)
    then = pd.read_parquet(stored / "scores" / f"{name}.parquet")
    pd.testing.assert_frame_equal(now, then, atol=ROUNDING, rtol=0, check_exact=False)


def test_the_corpus_opens_whole(stored, expected):
    cleaned = stored / "cleaned.parquet"
    assert read_texts(cleaned, [5]) == {5: expected["corpus"]["text"]}
    assert set(CORPUS.names) <= set(pd.read_parquet(cleaned))
    found = result_of("inspect", cleaned)
    assert [found[key] for key in ("texts", "authors", "domains", "dated")] == [120, 30, 2, 120]


def test_the_embeddings_give_each_authors_scores(stored, expected):
    settings = {"draws": 5, "fixed_texts": 5}
    authors, _ = score_authors(*read_embeddings(stored / "embeddings.parquet"), 0.5, settings, 1)
    then = pd.DataFrame(expected["authors"])
    pd.testing.assert_frame_equal(authors[then.columns], then, check_dtype=False, atol=1e-6)


@pytest.mark.parametrize("method", ["pv-dm", "tfidf", "fused"])
def test_fingerprints_give_their_cosines(stored, expected, method):
    parts = read_fingerprints(stored / "fingerprints" / f"{method}.parquet").parts
    for part, then in zip(parts, expected["fingerprints"][method], strict=True):
        vectors = sparse.csr_array(part).toarray()
        np.testing.assert_allclose(vectors @ vectors[0], then, atol=1e-6)
