"""The command line and the Python interface, on simulated authors."""

import json
import os
import shutil
import subprocess
import sys
from random import Random

import numpy as np
import pandas as pd
import pytest

import idiolect
from idiolect.files import read_json, write_json
from idiolect.forensic.attribution import Candidates
from support.commands import call, result_of, write_post, write_posts
from support.project import ROOT

pytestmark = pytest.mark.xdist_group("commands")


def text_by(author, seed=0, posts=1):
    random = Random(seed)
    return "\n".join(write_post(author, 0, random) for _ in range(posts))


@pytest.fixture(scope="module")
def model(tmp_path_factory, encoder_folder):
    folder = tmp_path_factory.mktemp("trained")
    posts, options = write_posts(folder / "posts.csv", range(200)), ["--set", "shapes=4"]
    result = result_of(
        "train", posts, "-o", folder / "model", "--encoder", encoder_folder, *options
    )
    assert result["test_authors"] == result["calibration"]["authors"] == 70
    assert result["auc"] > 0.8
    assert sorted(path.name for path in folder.iterdir()) == ["model", "posts.csv"]
    return folder / "model"


@pytest.fixture
def files(tmp_path):
    def write(**texts):
        for name, text in texts.items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return [tmp_path / name for name in texts]

    return write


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
        a=first, b=second, c=text_by(902), windows=first.replace("\n", "\r\n").encode("utf-16")
    )
    same, other = result_of("verify", model, a, b), result_of("verify", model, a, c)
    assert same["likelihood_ratio"] > 2 > 0.5 > other["likelihood_ratio"] >= 1 / 70 - 1e-9
    assert same["verbal"].endswith("the same author")
    assert same["warnings"] == []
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
    assert "A is too short" in loaded.verify("the plot was good", text).warnings[0]
    assert "B is unlike the training corpus" in loaded.verify(text, "λόγια " * 60).warnings[0]
    assert "share 10 words in a row" in loaded.verify(text, text).warnings[0]
    a, b = (text_by(900, seed, posts=3) + f" {word}" * 9 for seed, word in enumerate(["you", "u"]))
    effects = {row["word"]: row["log10_lr"] for row in loaded.verify(a, b, explain=True).evidence}
    assert min(effects["you"], effects["u"]) < 0
    with pytest.raises(idiolect.IdiolectError, match="B holds no text"):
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
    assert measures["cllr"] < 0.9
    first = json.loads((tmp_path / "answers").read_text().splitlines()[0])
    assert first["value"] == pytest.approx(idiolect.load(model).verify(*pairs[0]).probability, 1e-4)


@pytest.mark.parametrize("candidates", [3, 30])
def test_other_authors_are_accepted_no_more_often_than_is_stated(model, candidates):
    loaded = idiolect.load(model)
    known = {n: [text_by(n, seed) for seed in range(3)] for n in range(300, 300 + candidates)}
    lineup = Candidates(loaded.network, loaded.calibration, known)
    answers = [lineup.attribute([text_by(n, 9)], 0.2, 1) for n in range(500, 700)]
    accepted = np.mean([answer["author"] is not None for answer in answers])
    assert 0 < accepted < answers[0]["false_accept_rate"] + 0.1
    assert answers[0]["false_accept_rate"] <= 0.2
    assert np.mean([lineup.attribute([text_by(n, 9)], 0.2, 1)["author"] == n for n in known]) > 0.4


def test_candidates_who_all_share_a_habit_do_not_let_other_authors_in(model):
    loaded, habit = idiolect.load(model), f" {text_by(999, posts=3)}"
    known = {n: [text_by(n, seed) + habit for seed in range(9)] for n in range(300, 305)}
    lineup = Candidates(loaded.network, loaded.calibration, known)
    answers = [lineup.attribute([text_by(n) + habit], 0.1, 1) for n in range(500, 560)]
    assert np.mean([answer["author"] is not None for answer in answers]) < 0.3
    assert "The ratios overstate here" in str(answers[0]["warnings"])


def test_attribute_profile_and_embed(model, files, tmp_path):
    posts = write_posts(tmp_path / "known.csv", range(300, 312))
    questioned = files(hers=text_by(305, posts=4), foreign="λόγια " * 99)
    hers, foreign = result_of("attribute", model, "--known", posts, *questioned)
    assert (hers["author"], len(hers["candidates"]), foreign["author"]) == ("name305", 5, None)
    assert "foreign: none of them" in call("attribute", model, *questioned, "--known", posts)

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
    verdict = result_of("verify", tmp_path / "glad", *files(a=text_by(1), b=text_by(2)))
    assert "rests on only 10 authors" in str(verdict["warnings"])
    assert "only scores pairs" in call("profile", tmp_path / "glad", posts, status=2)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("weights.safetensors", None, "weights.safetensors has changed"),
        ("calibration.json", "delete", "calibration.json is missing"),
        ("model.json", None, "not a whole model folder"),
        ("model.json", {"format_version": 2}, "needs a newer idiolect"),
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
