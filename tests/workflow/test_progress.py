"""What a run shows in place of Snakemake's log."""

import os
import pty
import re
import runpy
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from idiolect.cli import duration, watch
from idiolect.cli.duration import expected_seconds
from idiolect.cli.stages import ANNOUNCEMENT, Cost, Run, announcement, in_minutes
from idiolect.config.layers import merge
from idiolect.corpus.survey import Survey
from idiolect.workflow.installation import planned, read_preset
from support.commands import write_posts
from support.project import ROOT, TINY, Project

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
    lines = [line for line in watched(project).splitlines() if " so far" not in line]
    assert len(lines) < 15
    assert lines[0].startswith("- The best model on 20 unseen authors is “delta” (Delta, a dist")
    stages = [line.split(":")[0] for line in lines if "jobs done" in line]
    assert sorted(stages) == ["Analyses", "Corpora", "Models", "Tables and report"]
    assert any(re.match(r"  delta .*\]  Delta, a distance", line) for line in lines)
    assert not [line for line in lines if "First findings" in line]  # no network to wait for
    assert any("results/s/report.html" in line for line in lines)
    (log,) = [line.split()[-1] for line in lines if "full log" in line]
    assert "localrule train_model:" in (written := (project.folder / log).read_text())
    assert "Warning" not in written + plan
    assert "localrule write_report:" in watched(project, "--verbose", "--forcerun", "write_report")


def test_first_findings_come_before_any_network_trains(project, encoder_folder):
    recipes = {"siamese": TINY | {"encoder": str(encoder_folder), "epochs": 1}}
    recipes["ngram"] = {"tokenizer": str(encoder_folder)}
    project.configure({"corpora": {"c": {"models": ["sroberta", "ngram"]}}, "recipes": recipes})
    said = watched(project, "--cores", "1")
    first, table_1 = said[said.index("First findings") :].split("Table 1,")
    (line,) = re.findall(r"^  (\w+) +(\S+ \[.*\]  a comparison of .* characters)", first, re.M)
    assert line[0] == "ngram"
    assert line[1] in table_1
    assert re.search(r"  sroberta .* the transformer .*; truncated to 1 of", table_1)
    log = (project.folder / re.search(r"full log is (\S+)", said)[1]).read_text()
    assert log.index("logs/tabulate/first_findings") < log.index("logs/train_model/c.sroberta")
    run = Run()
    run.read(re.search(f"{ANNOUNCEMENT}.*", log)[0])
    jobs = re.findall(r"logs/(\w+)/c.sroberta.log\n    jobid: (\d+)", log)
    assert {job: cost.epochs for job, cost in run.costs.items()} == {
        job: int(rule == "train_model") for rule, job in jobs
    }


def test_a_long_job_gets_a_line_a_minute(monkeypatch, tmp_path, capsys):
    def snakemake(process):
        yield from ["Job stats:", "train_model   4", "total   4"]
        for job, name in enumerate(["done", "failed", "slow", "quiet"]):
            yield from ["localrule train_model:", f"    log: r/logs/train_model/c.{name}.log"]
            yield f"    jobid: {job}"
        yield from ["Finished jobid: 0 (Rule: train_model)", "Error in rule train_model:"]
        yield from ["    jobid: 1", "    log: r/logs/train_model/c.failed.log (check log file)"]
        yield "[train_model/c.slow] Epoch 2: 40% (4/10), 01:00 left,  0.10 steps/s"
        for second in range(300):
            monkeypatch.setattr(Run, "seconds", second)
            yield ""

    monkeypatch.setattr(Run, "seconds", 0)
    monkeypatch.setattr(watch, "_lines_and_pauses", snakemake)
    watch._follow(None, Run(), tmp_path, tmp_path / "log")
    _, *lines = capsys.readouterr().err.splitlines()
    clocks = [re.match(r"(\d+):(\d+) so far", line).groups() for line in lines]
    times = [0, *(60 * int(minutes) + int(seconds) for minutes, seconds in clocks), 300]
    assert max(np.diff(times)) <= 60
    assert len(lines) < 10
    assert lines[-1].endswith(
        "1 of 4 jobs finished; running train_model c.slow (Epoch 2: 40%), train_model c.quiet"
    )


def test_the_display_is_woken_while_snakemake_is_silent():
    command, pipe = [sys.executable, "-c", "print(input())"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        lines = watch._lines_and_pauses(process)
        assert next(lines) == ""
        print("said", file=process.stdin, flush=True)
        assert [*filter(None, lines)] == ["said\n"]


def test_a_slow_installer_is_said_to_be_at_work_and_a_failed_one_is_heard(monkeypatch, capsys):
    call = runpy.run_path(str(ROOT / "run"))["call"]
    communicate, waits = subprocess.Popen.communicate, iter([True, True, False])

    def slowly(process, timeout):
        if next(waits):
            raise subprocess.TimeoutExpired(process.args, timeout)
        return communicate(process)

    monkeypatch.setattr(subprocess.Popen, "communicate", slowly)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        call(sys.executable, "-c", "raise SystemExit('no disk')")
    assert failure.value.output == "no disk\n"
    assert re.findall(r"still installing, (\d) min", capsys.readouterr().err) == ["1", "2"]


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
    assert len([line for line in said.splitlines() if " so far" not in line]) < 8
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
    assert unknown.seconds_left == 2 * 250 / 30
    assert [*map(in_minutes, (10, 70, 9000))] == [
        "under a minute",
        "about 1 minute",
        "about 2 hours",
    ]


def test_the_time_left_is_right_throughout_where_one_network_is_most_of_the_work(monkeypatch):
    run = Run()

    def left_at(seconds, *lines):
        monkeypatch.setattr(Run, "seconds", seconds)
        for line in lines:
            run.read(line)
        return run.seconds_left

    # The machine takes twice the expected time: 600 s for the network, and 6 s for each other job.
    left_at(0, "Job stats:", "train_model   101", "total   101", announcement({7: Cost(300, 2)}))
    left_at(0, "localrule train_model:", "    log: r/logs/train_model/c.net.log", "    jobid: 7")
    assert left_at(150, "[train_model/c.net] Epoch 1: 50% (5/10)") == pytest.approx(1050)
    assert left_at(450, "[train_model/c.net] Epoch 2: 50% (5/10)") == pytest.approx(750)
    assert left_at(450, "[train_model/c.net] Encoding: 10% (1/10)") == pytest.approx(750)
    assert left_at(600, "Finished jobid: 7 (Rule: train_model)") == pytest.approx(600)
    assert left_at(606, "Finished jobid: 8 (Rule: train_model)") == pytest.approx(594)


def test_the_estimate_follows_the_settings_the_corpus_and_the_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(duration, "lacks_bf16", lambda: False)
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
    monkeypatch.setattr(duration, "lacks_bf16", lambda: True)
    assert seconds()["Models"] > usual["Models"]
