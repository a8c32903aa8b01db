"""A model that commit ef58ec0 stored, with `layout: ignored` and normalised scores, still gives
the values that it gave then. The archive holds the script that made it; never make it again."""

import tarfile
from pathlib import Path

import numpy as np
import pytest

import idiolect
from idiolect.files import read_json


def test_a_model_gives_its_ratios_and_vectors(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-2.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    model = idiolect.load(tmp_path / "format-2/static")
    expected = read_json(tmp_path / "format-2/expected.json")
    first, *others = expected["texts"]
    for other, then in zip(others, expected["verdicts"], strict=True):
        now = model.verify(first, other)
        assert now.score == pytest.approx(then["score"], abs=1e-5)
        assert now.likelihood_ratio == pytest.approx(then["likelihood_ratio"], rel=5e-3)
        assert now.verbal == then["verbal"]
    np.testing.assert_allclose(model.embed(expected["texts"]), expected["vectors"], atol=1e-5)
