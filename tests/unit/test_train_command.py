"""`idiolect train` and `run` lose none of a user's files, and answer odd input with a message."""

import json
import os
import resource
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml
from transformers import AutoConfig, AutoModel

import idiolect
from idiolect import machine
from idiolect.cli import run
from idiolect.files import read_json
from support.commands import call, result_of, write_posts
from support.encoders import build_encoder

QUICK = ("--model", "domain")
ONE_EPOCH = ("--set", "epochs=1", "--set", "max_pairs=16", "--set", "max_tokens=8")


@pytest.fixture
def posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_posts(tmp_path / "posts.csv", range(24), each=4)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@contextmanager
def files_limited_to(size):
    """To a program, this is a disk that fills while it writes."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.getsignal(signal.SIGXFSZ)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_force_replaces_the_models_files_alone_and_within_the_folder(posts):
    call("train", posts, "--model", "glad", "-o", "model")
    Path("model/notes.txt").write_text("mine")
    folder = Path("model").stat().st_ino  # a mount point could not be replaced
    call("train", posts, *QUICK, "-o", "model", "--force")
    assert sorted(path.name for path in Path("model").iterdir()) == [
        "README.md",
        "calibration.json",
        "model.json",
        "notes.txt",
    ]
    assert Path("model").stat().st_ino == folder
    assert idiolect.load("model").description.recipe == "domain"

    Path("model/regression.json").write_text("mine too")
    before = contents("model")
    message = call("train", posts, "--model", "glad", "-o", "model", "--force", status=2)
    assert contents("model") == before
    assert idiolect.load(message.rpartition(" is in ")[2][:-1]).description.recipe == "glad"


def test_a_damaged_model_is_replaced_and_another_programs_model_json_is_not(posts):
    call("train", posts, *QUICK, "-o", "model")
    Path("model/model.json").write_text("{")
    call("train", posts, *QUICK, "-o", "model", "--force")
    Path("model/model.json").write_text('{"format": "layers-model"}')
    Path("model/README.md").write_text("# Something else")
    assert "is not a model" in call("train", posts, *QUICK, "-o", "model", "--force", status=2)


def test_a_full_disk_is_one_message_and_keeps_the_old_model(posts, encoder_folder):
    call("train", posts, *QUICK, "-o", "model")
    before, ngram = contents("model"), ["--model", "ngram", "--encoder", encoder_folder]
    with files_limited_to(1_000_000):
        message = call("train", posts, *ngram, "-o", "model", "--force", status=2)
    assert message.startswith("Error: File too large. Free some space")
    assert contents("model") == before
    assert not list(Path("model").glob(".*"))


def test_the_current_folder_as_the_output(posts, monkeypatch):
    Path("here").mkdir()
    monkeypatch.chdir("here")
    call("train", posts, *QUICK, "-o", ".")
    call("train", posts, *QUICK, "-o", ".", "--force")
    Path("pairs").write_text(json.dumps({"id": 1, "pair": ["a", "b"]}))
    assert "is a folder" in call("verify", ".", "--pairs", "pairs", "-o", ".", status=2)
    assert "is read by" in call("verify", ".", "--pairs", "pairs", "-o", "model.json", status=2)


def test_renaming_the_corpus_changes_no_result(posts):
    results = []
    for name in ("posts.csv", "draft {2}.csv", "{part}.csv"):
        posts = posts.rename(name)
        found = result_of("train", posts, "--model", "glad", "-o", "model", "--force")
        results.append((found | {"corpus": None}, contents("model")))
    assert results[0] == results[1] == results[2]


def test_a_mail_as_one_side(posts):
    call("train", posts, *QUICK, "-o", "model")
    header = "From: A B <a@example.org>\nDate: Mon, 1 Jan 2024 10:00:00 +0000\nSubject: x\n\n"
    Path("a.eml").write_text(f"{header}Three words here\n\n> quoted by somebody else\n")
    Path("b.txt").write_text("Two words")
    assert result_of("verify", "model", "a.eml", "b.txt")["words"] == [3, 2]


@pytest.mark.parametrize("model", ["sbert", "bert-concat"])
def test_the_encoder_flag_holds_for_a_model_that_names_its_own(posts, encoder_folder, model):
    options = ONE_EPOCH[:4] if "concat" in model else ONE_EPOCH
    found = result_of(
        "train", posts, "--model", model, "--encoder", encoder_folder, "-o", "m", *options
    )
    assert found["encoder"] == encoder_folder.name


def test_an_older_sentence_transformers_folder_is_read(posts, encoder_folder):
    shutil.copytree(encoder_folder, "older/0_Transformer")
    Path("older/config.json").write_text('{"__version__": "1.2.0"}')
    call("train", posts, "--encoder", "./older", "-o", "model", "--set", "shapes=4")
    assert idiolect.load("model").embed("a text").shape == (1, 256)


def test_an_encoder_that_needs_a_decoders_input_is_refused_and_still_gives_its_tokens(posts):
    folder = build_encoder(Path("t5"))
    sizes = {"d_model": 8, "d_ff": 8, "d_kv": 4, "num_heads": 2, "num_layers": 1, "vocab_size": 500}
    AutoModel.from_config(AutoConfig.for_model("t5", **sizes)).save_pretrained(folder)
    train = ["train", posts, "--encoder", "./t5", "-o", "model"]
    assert "t5 model in t5 is not a plain" in call(*train, "--model", "contrastive", status=2)
    assert not Path("model").exists()
    call(*train, "--set", "shapes=4")


def test_a_cache_that_cannot_be_written(posts, encoder_folder, monkeypatch):
    def fetch(name, revision, target, settings, with_weights):
        shutil.copytree(encoder_folder, target)

    monkeypatch.setattr("idiolect.cli.train.fetch_encoder", fetch)
    monkeypatch.setenv(
        "XDG_CACHE_HOME", str(posts / "under a file")
    )  # root may write anywhere else
    monkeypatch.delenv("HF_XET_CACHE", raising=False)
    call("train", posts, "-o", "model", "--set", "shapes=4")
    assert read_json(Path("model/model.json"))["recipe"] == "static"


@pytest.mark.parametrize(("given", "cores"), [("3", 3), ("2,1", 2), ("99", 8), ("0", 8), ("x", 8)])
def test_omp_num_threads_limits_the_cores(monkeypatch, given, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    monkeypatch.setenv("OMP_NUM_THREADS", given)
    assert machine.cores() == cores


@pytest.fixture
def studies(monkeypatch):
    """The studies that `idiolect run` hands to Snakemake."""
    given = []
    monkeypatch.setattr(
        run, "_call_snakemake", lambda files, *_, quiet: given.append(files[0].read_text())
    )
    return given


def test_corpora_of_one_stem_get_a_folder_each_and_a_dry_run_writes_none(posts, studies):
    Path("other").mkdir()
    other = shutil.copy(posts, "other")
    assert result_of("run", "--corpus", other, "-n")["results"] == "results/posts"
    assert not Path("results").exists()
    folders = [
        result_of("run", "--corpus", path)["results"] for path in (posts, other, posts, other)
    ]
    assert folders == ["results/posts", "results/posts-2"] * 2
    for flag in ("-n", "-np", "--dag"):
        call("run", "--corpus", posts, "--seed", "5", flag)
        assert "seed: 5" in studies[-1]
        assert Path("results/posts/study.yaml").read_text() == studies[1]


def test_a_study_that_took_its_seeds_from_its_name_keeps_them(posts, studies):
    call("run", "--corpus", posts)
    study = Path("results/posts/study.yaml")
    study.write_text(study.read_text().replace("    seed_name: corpus\n", ""))
    call("run", "--corpus", posts)
    assert [yaml.safe_load(text)["corpora"]["posts"]["seed_name"] for text in studies] == [
        "corpus",
        None,
    ]
