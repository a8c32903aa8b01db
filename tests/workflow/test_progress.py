"""What a run shows in place of Snakemake's log."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from idiolect.cli.stages import Run, in_minutes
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
    assert any(line.startswith("  c delta ") for line in lines)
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
    assert any(done != planned for done, planned in displays)
    assert [done for done, _ in displays[-3:]] == [planned for _, planned in displays[-3:]]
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
    monkeypatch.setattr(Run, "seconds", 100)
    run = Run(expected_seconds=1000)
    for line in ["Job stats:", "train_model   10", "all   1", "total   11"]:
        run.read(line)
    assert run.seconds_left == 900
    for job in range(5):
        run.read(f"Finished jobid: {job} (Rule: train_model)")
    assert run.seconds_left == 100
    assert [*map(in_minutes, (10, 70, 9000))] == [
        "under a minute",
        "about 1 minute",
        "about 2 hours",
    ]
