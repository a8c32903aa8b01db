"""Runs Snakemake and shows its progress and early results. Its own log goes to a file.

`./run` calls this module with Snakemake's arguments, in an environment that may have no pandas.
"""

import csv
import os
import re
import signal
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from snakemake.cli import get_argument_parser

from idiolect.cli.stages import STAGES, WATCHED, Run, in_minutes
from idiolect.errors import printable
from idiolect.evaluation.rows import in_plain_words, notes
from idiolect.methods.folder import read_description
from idiolect.report.glossary import describe_model

# Snakemake's flags with which no job runs, so that the study on disk has to stay as it is.
ONLY_LOOKING = (
    *("dryrun", "dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary", "lint"),
    *("list_rules", "list_target_rules", "list_changes", "unlock"),
)
# With these, too, its own output is what the user wants.
SPEAKS_FOR_ITSELF = (
    *("verbose", "logger", "report", "touch", "list_input_changes", "list_params_changes"),
    *("list_untracked", "list_conda_envs", "conda_create_envs_only", "conda_cleanup_envs"),
    *("delete_all_output", "delete_temp_output", "cleanup_metadata", "containerize", "archive"),
    *("print_compilation", "printshellcmds", "debug", "debug_dag", "generate_unit_tests"),
)
LINES_OF_A_CAUSE = 25
LONGEST_SILENCE = 45  # seconds, off a terminal
# The tables that are printed as soon as they are made, with their headings.
PRINTED = {
    "first_findings": "First findings, from the models that train in seconds. The figure is the "
    "AUC, with its 95% interval:\nhow often two texts by one unseen author score above two texts "
    "by different authors. Guessing gives 0.5.",
    "verification": "Table 1, as AUC on unseen authors (0.5 is guessing), with 95% intervals:",
}
NOTICES = (
    r"Skipping \w.* in |Removed |Creating conda environment|Nothing to be done"
    r"|Untested (version|setting)|Slurm (does not answer|answers again|job \S+ was preempted)"
)


def flags_of(words: Sequence[str]) -> Namespace:
    """Snakemake's own parser knows every spelling of its flags, such as `-npd DIR`."""
    flags: Namespace = get_argument_parser().parse_known_args(words)[0]
    return flags


def only_looks(flags: Namespace) -> bool:
    return any(vars(flags)[flag] for flag in ONLY_LOOKING)


def _time_left(run: Run) -> str:
    left = run.seconds_left
    return "" if left is None or run.done == run.planned else f", {in_minutes(left)} left"


def _clock(run: Run) -> str:
    return "{}:{:02}".format(*divmod(round(run.seconds), 60))


def _display(run: Run) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    for stage in filter(run.planned.get, STAGES):
        done, planned = run.done[stage], run.planned[stage]
        grid.add_row(stage, ProgressBar(planned, done, width=24), f"{done}/{planned} jobs")
    return Group(grid, f"{_clock(run)} so far{_time_left(run)}")


def _progress_line(run: Run) -> str:
    if not run.planned:
        return f"{_clock(run)} so far: planning the jobs and preparing their software"
    done = f"{run.done.total()} of {run.planned.total()} jobs finished"
    running = f"; running {run.activity}" if run.running else ""
    return f"{_clock(run)} so far{_time_left(run)}: {done}{running}"


def _scored_models(results: Path, table: str) -> list[str]:
    """A line for each model of a table, the best first: its AUC, and what it is."""
    with (results / "tables" / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["auc"]]
    several = len({row["corpus"] for row in rows}) > 1
    for row in rows:
        row["name"] = f"{row['corpus']} {row['model']}" if several else row["model"]
    lines, width = [], max((len(row["name"]) for row in rows), default=0)
    for row in sorted(rows, key=lambda row: (row["corpus"], -float(row["auc"]))):
        auc, low, high = (float(row[f"auc{end}"]) for end in ("", "_low", "_high"))
        model = read_description(results / "models" / row["corpus"] / row["model"])
        remarks = [note for note in row["note"].split("; ") if not note.startswith("control")]
        about = notes(describe_model(model.recipe, model.settings), *map(in_plain_words, remarks))
        lines.append(f"  {row['name']:<{width}}  {auc:.3f} [{low:.3f}, {high:.3f}]  {about}")
    return lines


def _lines_and_pauses(process: subprocess.Popen[str]) -> Iterator[str]:
    """The process's output, with an empty string for each second in which it is silent."""
    lines: SimpleQueue[str | None] = SimpleQueue()

    def read() -> None:
        for line in chain(process.stdout or (), [None]):
            lines.put(line)

    Thread(target=read, daemon=True).start()
    while True:
        try:
            line = lines.get(timeout=1)
        except Empty:
            line = ""
        if line is None:
            return
        yield line


def _causes(run: Run, directory: Path, log: Path) -> list[str]:
    """Each failed job's own message or, where it left none, the end of Snakemake's log."""
    lines = []
    for name in run.failed.values():
        path = directory / name
        written = path.read_text("utf-8", "replace") if path.is_file() else ""
        if cause := re.search(r"(Error: |Unexpected error).*", written, re.S):
            said = cause[0].splitlines()[-LINES_OF_A_CAUSE:]
            lines += [f"The job {path.parent.name} failed for {path.stem}:", *said, f"Log: {path}"]
    if not lines:
        logged = log.read_text("utf-8", "replace").splitlines()
        lines = [line for line in logged if line.startswith("Error: ")]
        lines = lines or logged[-LINES_OF_A_CAUSE:]
    return [*lines, f"Snakemake's log is {log}"]


def _follow(process: subprocess.Popen[str], run: Run, directory: Path, log: Path) -> None:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

    said_at = 0.0

    def say(*lines: str) -> None:
        nonlocal said_at
        console.print(*map(printable, lines), sep="\n")
        said_at = run.seconds

    live = Live(get_renderable=lambda: _display(run), console=console, refresh_per_second=1)
    if console.is_terminal:
        live.start()
    try:
        with log.open("w", encoding="utf-8", buffering=1) as file:
            for line in _lines_and_pauses(process):
                file.write(line)
                before = run.done.copy()
                finished = run.read(line.rstrip("\n"))
                if line.startswith("total "):
                    say(f"Study {run.study}: {run.planned.total()} jobs. The full log is {log}")
                elif re.match(NOTICES, line):
                    say(line.rstrip())
                for table, heading in PRINTED.items():
                    if finished and finished.endswith(f"/tabulate/{table}.log"):
                        results = directory / Path(finished).parents[2]
                        say(*heading.splitlines(), *_scored_models(results, table))
                for stage in run.done - before:
                    if run.done[stage] == run.planned[stage] and not console.is_terminal:
                        when = _clock(run) + _time_left(run)
                        say(f"{stage}: {run.done[stage]} jobs done at {when}")
                if run.seconds - said_at >= LONGEST_SILENCE and not console.is_terminal:
                    say(_progress_line(run))
    finally:
        live.stop()


def watch(
    words: Sequence[str],
    environment: Mapping[str, str] | None = None,
    expected_seconds: Mapping[str, float] | None = None,
    keep_stdout_clear: bool = False,
) -> Path | None:
    """Returns the study's folder, if it is known. A failure exits with Snakemake's status."""
    flags = flags_of(words)
    command = [sys.executable, "-m", "snakemake", *(word for word in words if word != "--verbose")]
    if only_looks(flags) or flags.quiet is not None or any(map(vars(flags).get, SPEAKS_FOR_ITSELF)):
        status = subprocess.call(command, stdout=2 if keep_stdout_clear else None, env=environment)
        return sys.exit(status) if status else None
    run, directory = Run(expected_seconds or {}), Path(flags.directory or "")
    log = directory / ".snakemake" / "log" / f"{time.strftime('%Y-%m-%dT%H%M%S')}.{os.getpid()}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = {**(environment or os.environ), WATCHED: "1"}
    with subprocess.Popen(
        command, env=environment, encoding="utf-8", errors="replace", **pipes
    ) as process:
        # Snakemake gets Ctrl-C from the terminal itself, and needs time to end its jobs.
        handlers = {
            signal.SIGINT: signal.signal(signal.SIGINT, lambda *_: None),
            signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: process.terminate()),
        }
        try:
            _follow(process, run, directory, log)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
    if process.returncode:
        print(*map(printable, _causes(run, directory, log)), sep="\n", file=sys.stderr)
        sys.exit(process.returncode)
    return directory / "results" / run.study if run.study else None


def closing_lines(results: Path) -> list[str]:
    """The findings, unless the report is older than a table, as after a run of one target."""
    findings, tables = results / "findings.txt", [*results.glob("tables/*.csv")]
    if not findings.exists() or any(t.stat().st_mtime > findings.stat().st_mtime for t in tables):
        return [f"The results are in {results}"]
    files = [results / name for name in ("findings.txt", "cost.txt", "addresses.txt")]
    lines = [line for f in files if f.exists() for line in f.read_text("utf-8").splitlines()]
    return [*lines, f"The report is {results / 'report.html'}; tables and figures lie beside it."]


if __name__ == "__main__":
    try:
        if folder := watch(sys.argv[1:]):
            print(*map(printable, closing_lines(folder)), sep="\n")
    except KeyboardInterrupt:
        sys.exit(130)
