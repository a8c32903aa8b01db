"""The command line and the Python interface, on simulated authors."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import idiolect
from idiolect.corpus.words import first_words
from idiolect.files import read_json, write_json
from support.commands import GREEK, call, result_of, text_by, write_posts
from support.project import ROOT

pytestmark = pytest.mark.xdist_group("commands")


def test_help_needs_no_library():
    script = "import sys, idiolect.cli.main as m; m.parse(['verify', 'm']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
        capture_output=True,
        text=True,
        check=True,
    )
    assert not {"numpy", "torch", "pandas", "polars", "pydantic"} & set(done.stdout.split())
    assert "--explain" in call("verify", "--help")


def test_verify_tells_authors_apart_however_the_files_were_saved(model, files):
    first, second = text_by(900, posts=2), text_by(900, 1)
    a, b, c, windows = files(
        a=first, b=second, c=text_by(902, 12), windows=first.replace("\n", "\r\n").encode("utf-16")
    )
    same, other = result_of("verify", model, a, b), result_of("verify", model, a, c)
    assert same["likelihood_ratio"] > 1.5 > 0.6 > other["likelihood_ratio"] >= 1 / 70 - 1e-9
    assert {caution["kind"] for caution in same["cautions"]} <= {"hedged"}
    assert result_of("verify", model, windows, b) == same
    assert idiolect.load(model).verify(first, second).likelihood_ratio == same["likelihood_ratio"]
    several = result_of("verify", model, "-a", a, b, "-b", c)
    assert several["words"] == [sum(same["words"]), other["words"][1]]
    assert "Likelihood ratio 1/" in call("verify", model, a, c, "--explain")


def test_the_end_of_a_long_text_counts(model):
    loaded, start = idiolect.load(model), text_by(900, posts=3)
    alone, longer, theirs = loaded.embed(
        [start, f"{start} {text_by(902, posts=9)}", text_by(902, 1)]
    )
    assert np.linalg.norm(longer) == pytest.approx(1)
    assert longer @ theirs > 0.7 > alone @ theirs


def test_warnings_and_the_words_that_mattered(model):
    loaded, text = idiolect.load(model), text_by(900)
    assert (
        "known side is too short" in loaded.verify(first_words(text_by(1, 5), 20), text).warnings[0]
    )
    assert "questioned side shares few of the commonest" in loaded.verify(text, GREEK).warnings[0]
    assert "A copy is not a style" in loaded.verify(text, text).warnings[0]
    a, b = (text_by(900, seed, posts=3) + f" {word}" * 9 for seed, word in enumerate(["you", "u"]))
    effects = {row["word"]: row["log10_lr"] for row in loaded.verify(a, b, explain=True).evidence}
    assert min(effects["you"], effects["u"]) < 0
    with pytest.raises(idiolect.IdiolectError, match="The questioned side holds no text"):
        loaded.verify(text, " ")


def test_pans_answers_are_calibrated_probabilities(model, files, tmp_path):
    pairs = [[text_by(n), text_by(n + n % 2 * 500, 1)] for n in range(1000, 1200)] + [["", "a"]]
    given, truth = files(
        pairs="\n".join(json.dumps({"id": n, "pair": pair}) for n, pair in enumerate(pairs)),
        truth="\n".join(json.dumps({"id": n, "same": n % 2 == 0}) for n in range(201)),
    )
    counts = result_of("verify", model, "--pairs", given, "-o", tmp_path / "answers")
    assert (counts["pairs"], counts["unanswered"]) == (201, 1)
    measures = result_of("evaluate", tmp_path / "answers", truth)
    assert measures["auc"] > 0.8
    assert measures["cllr"] < 0.95
    first = json.loads((tmp_path / "answers").read_text().splitlines()[0])
    assert first["value"] == pytest.approx(idiolect.load(model).verify(*pairs[0]).probability, 1e-4)


def test_attribute_profile_and_embed(model, files, tmp_path):
    posts = write_posts(tmp_path / "known.csv", range(300, 312))
    questioned = files(hers=text_by(305, 77, posts=4), foreign=GREEK)
    hers, foreign = result_of(
        "attribute", model, "--known", posts, *questioned, "--false-accepts=.3"
    )
    assert (hers["author"], len(hers["candidates"]), foreign["author"]) == ("name305", 5, None)
    assert "foreign: undecided" in call("attribute", model, *questioned, "--known", posts)

    everyone = result_of("profile", model, posts)
    assert sorted(row["consistency_percentile"] for row in everyone)[::11] == [0, 100]
    assert "Drift: early and late" in call("profile", model, posts, "--author", "name305")
    assert "'name305'" in call("profile", model, posts, "--author", "Name305", status=2)

    assert result_of("embed", model, posts, "-o", tmp_path / "vectors.parquet")["texts"] == 72
    stored, text = pd.read_parquet(tmp_path / "vectors.parquet"), pd.read_csv(posts).body[40]
    assert stored.vector[40] == pytest.approx(idiolect.load(model).embed(text)[0], abs=1e-5)


def test_a_model_of_pairs_is_trained_and_calibrated_but_does_not_embed(tmp_path, files):
    posts = write_posts(tmp_path / "posts.csv", range(30))
    train = ["train", posts, "--model", "glad", "-o", tmp_path / "glad"]
    assert "Cllr is" in call(*train)
    assert "Add --force" in call(*train, status=2)
    assert "is not a model" in call("train", posts, "-o", tmp_path, "--force", status=2)
    assert "'max_pairs'" in call(*train, "--force", "--set", "max_pair=3", status=2)
    verdict = result_of("verify", tmp_path / "glad", *files(a=text_by(1, 11), b=text_by(2, 12)))
    assert "only 10 authors" in str(verdict["warnings"])
    assert "only scores pairs" in call("profile", tmp_path / "glad", posts, status=2)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("weights.safetensors", None, "weights.safetensors has changed"),
        ("calibration.json", "delete", "calibration.json is missing"),
        ("model.json", None, "not a whole model folder"),
        ("model.json", {"format_version": 4}, "needs a newer idiolect"),
        ("model.json", {"recipe": "folder"}, "recipe 'folder', which is unknown"),
        ("model.json", {"settings": {}}, "is damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(model, tmp_path, file, change, message):
    path = shutil.copytree(model, tmp_path / "copy") / file
    if change == "delete":
        path.unlink()
    elif change:
        write_json(path, read_json(path) | change)
    else:
        path.write_bytes(path.read_bytes()[:-9] + b"123456789")
    with pytest.raises(idiolect.IdiolectError, match=message):
        idiolect.load(path.parent)


def test_a_model_is_a_card_and_no_pickle(model):
    assert {path.suffix for path in model.iterdir()} == {".json", ".md", ".safetensors"}
    assert "calibrated on 70 authors" in (model / "README.md").read_text()
