"""What a run shows in place of Snakemake's log."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest

from idiolect.cli.duration import expected_seconds
from idiolect.cli.stages import Run, in_minutes
from idiolect.config.layers import merge
from idiolect.corpus.survey import Survey
from idiolect.workflow.installation import planned, read_preset
from support.commands import write_posts
from support.project import Project

pytestmark = pytest.mark.workflow
COMMAND = [sys.executable, "-m", "idiolect.cli.watch", "--cores", "2", "--configfile", "study.yaml"]


@pytest.fixture
def project(tmp_path):
    project = Project.clone(tmp_path / "project")
    write_posts(project.folder / "posts.csv", range(40))
    corpus = {"format": "table", "source": "posts.csv", "models": ["delta"]}
    filters = {"min_texts_per_domain": 1}
    project.configure(
        {"study": "s", "corpora": {"c": corpus}, "filters": filters, "experiments": []}
    )
    project.environment = (
        os.environ
        | project.environment
        | {"PYTHONPATH": str(project.folder / "src"), "TERM": "xterm"}
    )
    return project


def watched(project, *words, status=0):
    options = {"cwd": project.folder, "env": project.environment, "text": True}
    done = subprocess.run([*COMMAND, *words], capture_output=True, **options)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def test_off_a_terminal_a_run_is_a_line_a_stage_and_the_findings(project):
    assert "Job stats:" in (plan := watched(project, "-n"))
    lines = watched(project).splitlines()
    assert len(lines) < 15
    assert lines[0].startswith("- The best model on 20 unseen authors is delta.")
    stages = [line.split(":")[0] for line in lines if "jobs done" in line]
    assert sorted(stages) == ["Analyses", "Corpora", "Models", "Tables and report"]
    assert any(line.startswith("  delta ") for line in lines)
    assert any("results/s/report.html" in line for line in lines)
    (log,) = [line.split()[-1] for line in lines if "full log" in line]
    assert "localrule train_model:" in (written := (project.folder / log).read_text())
    assert "Warning" not in written + plan
    assert "localrule write_report:" in watched(project, "--verbose", "--forcerun", "write_report")


def test_a_terminal_gets_a_live_display(project):
    screen, terminal = pty.openpty()
    options = {"cwd": project.folder, "env": project.environment}
    with subprocess.Popen([*COMMAND, "--", "prepare"], stderr=terminal, **options) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # at the end of a terminal's output
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    displays = re.findall(rb"(\d+)/(\d+) jobs", shown)
    assert any(done != jobs for done, jobs in displays)
    assert all(done == jobs for done, jobs in displays[-3:])
    assert b"Tables and report" in shown
    assert b"localrule" not in shown


def test_a_failure_shows_its_cause_and_its_log(project):
    project.configure({"filters": {"min_words": 1000}})
    said = watched(project, status=1)
    assert "'filters.min_words = 1000' went from 240 texts" in said
    assert "results/s/logs/filter_corpus/c.log" in said
    assert len(said.splitlines()) < 8
    project.configure({"filtres": {}})
    assert "Error: " in (said := watched(project, status=2))
    assert "'filtres'" in said


def test_the_time_left_goes_from_the_estimate_to_the_pace_so_far(monkeypatch):
    monkeypatch.setattr(Run, "seconds", 0)
    expected, unknown = Run({"Models": 800, "Analyses": 200}), Run()

    def read(*lines):
        for line in lines:
            expected.read(line), unknown.read(line)

    read("Job stats:", "train_model   10", "match_halves   1", "all   1", "total   12")
    assert (expected.seconds_left, unknown.seconds_left) == (1000, None)
    monkeypatch.setattr(Run, "seconds", 250)
    read(*(f"Finished jobid: {job} (Rule: train_model)" for job in range(10)))
    assert expected.seconds_left == 200 * (250 + 300) / (800 + 300)
    assert unknown.seconds_left == 2 * 250 / 50
    assert [*map(in_minutes, (10, 70, 9000))] == [
        "under a minute",
        "about 1 minute",
        "about 2 hours",
    ]


def test_the_estimate_follows_the_settings_the_corpus_and_the_machine(tmp_path):
    write_posts(tmp_path / "posts.csv", range(40))
    corpus = {"format": "table", "source": str(tmp_path / "posts.csv")}
    found = Survey(10_000, 500, 0, 10**6, 100, 0, None, None, [], True, {})

    def seconds(found=found, cores=2, gpu=False, **siamese):
        config = read_preset("cpu") | {"study": "s", "corpora": {"c": corpus}}
        changes = {"recipes": {"siamese": siamese}, "models": {"tokengram": {}}}
        study = planned(merge(config, changes))
        return expected_seconds(study, found, cores, gpu)

    usual = seconds()
    # 640 pairs at 0.05 s, on one core.
    assert seconds(cores=1, epochs=2)["Models"] - seconds(cores=1)["Models"] == pytest.approx(32)
    assert seconds(gpu=True, layers=12)["Models"] < usual["Models"] < seconds(layers=12)["Models"]
    assert seconds(cores=8)["Analyses"] < usual["Analyses"]
    assert seconds(replace(found, words=10**7))["Analyses"] > 3 * usual["Analyses"]
