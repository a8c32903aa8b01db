"""Models of formats 2 and 3 still give the values that they gave when they were stored.

Each archive holds the script that made it. Never make one again.
"""

import tarfile
from pathlib import Path

import numpy as np
import pytest

import idiolect
from idiolect.files import read_json


@pytest.mark.parametrize(
    ("name", "folder"), [("format-2", "static"), ("format-2-auto", "model"), ("format-3", "model")]
)
def test_a_model_gives_its_ratios_and_vectors(tmp_path, name, folder):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    model = idiolect.load(tmp_path / name / folder)
    expected = read_json(tmp_path / name / "expected.json")
    first, *others = expected["texts"]
    for other, then in zip(others, expected["verdicts"], strict=True):
        now = model.verify(first, other)
        assert now.score == pytest.approx(then["score"], abs=1e-3 if folder == "model" else 1e-5)
        assert now.likelihood_ratio == pytest.approx(then["likelihood_ratio"], rel=5e-3)
        assert now.verbal == then["verbal"]
    if "vectors" in expected:
        np.testing.assert_allclose(model.embed(expected["texts"]), expected["vectors"], atol=1e-5)
