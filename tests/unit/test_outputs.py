"""A command destroys none of its inputs, opens no private file to others, and leaves no copy."""

import json
import os
import signal
import stat
import subprocess
import sys
import time

import pandas as pd
import pytest

from idiolect.files import atomically, files_under
from support.commands import call, text_by, write_posts
from support.project import ROOT


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pair = json.dumps({"id": "1", "pair": [text_by(0), text_by(1)]})
    truth = json.dumps({"id": "1", "same": False})
    files = {"known/a.txt": text_by(0), "known/page.html": text_by(0, 1), "b.txt": text_by(1)}
    for folder in ("pan", "solved"):
        files |= {f"{folder}/pairs.jsonl": pair, f"{folder}/truth.jsonl": truth}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "pq").mkdir()
    pd.read_csv(write_posts(tmp_path / "posts.csv", range(4))).to_parquet("pq/part-0.parquet")
    (tmp_path / "alias").symlink_to("known")
    (tmp_path / "elsewhere.html").write_text(text_by(0, 2))
    (tmp_path / "known/linked.html").symlink_to(tmp_path / "elsewhere.html")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "verify delta --pairs pan --reference posts.csv -o pan/pairs.jsonl",
        "verify delta --pairs pan/pairs.jsonl --reference posts.csv -o pan/truth.jsonl",
        "verify delta --pairs pan --reference solved/pairs.jsonl -o solved/truth.jsonl",
        "verify delta --pairs pan --reference solved -o solved/truth.jsonl",
        "verify delta known b.txt --reference posts.csv --report known/page.html",
        "verify delta known b.txt --reference posts.csv --report known/new.html",
        "verify delta -a known -b b.txt --reference posts.csv --report alias/new.html",
        "verify delta known b.txt --reference posts.csv --report elsewhere.html",
        "embed delta pq -o pq/part-0.parquet",
        "inspect posts.csv --export pq/../posts.csv",
        "explore posts.csv --questioned known -o known/look",
        "train pq -o pq/model",
    ],
)
def test_no_command_writes_over_or_among_what_it_reads(inputs, command):
    before = {file: file.read_bytes() for file in files_under(inputs)}
    assert "this command" in call(*command.split(), status=2)
    assert {file: file.read_bytes() for file in files_under(inputs)} == before


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("inspect posts.csv --export texts.csv", "texts.csv"),
        ("embed delta posts.csv -o vectors.parquet", "vectors.parquet"),
        ("explore posts.csv --method delta -o look", "look/tables/markers.csv"),
    ],
)
def test_a_replaced_file_keeps_its_permissions(inputs, command, written):
    call(*command.split())
    (path := inputs / written).chmod(0o640)
    first = path.stat()
    call(*command.split())
    assert path.stat().st_mtime_ns > first.st_mtime_ns
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_the_replacement_of_a_private_file_is_private_while_it_is_written(tmp_path):
    (path := tmp_path / "texts").touch(0o600)
    with atomically(path) as partial:
        partial.write_text("names")
        assert stat.S_IMODE(partial.stat().st_mode) == 0o600


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_command_that_is_ended_leaves_no_text_in_the_temporary_folder(tmp_path, ending):
    (scratch := tmp_path / "scratch").mkdir()
    command = ["inspect", write_posts(tmp_path / "posts.csv", range(400))]
    process = subprocess.Popen(
        [sys.executable, "-m", "idiolect", *command],
        env=os.environ | {"TMPDIR": str(scratch), "PYTHONPATH": str(ROOT / "src")},
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),  # as if not under nohup
    )
    while not any(scratch.glob("*/records.parquet")):
        assert process.poll() is None
        time.sleep(0.005)
    process.send_signal(ending)
    assert process.wait() == -ending
    assert not any(scratch.iterdir())
