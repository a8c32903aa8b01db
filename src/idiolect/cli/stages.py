"""How far a run has come, as read from Snakemake's log."""

import json
import re
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

DOWNLOADS, CORPORA, MODELS, TABLES = "Downloads", "Corpora", "Models", "Tables and report"
ANALYSES = "Analyses"  # also of every rule that a user's experiment adds
STAGES = {
    DOWNLOADS: "retrieve_.*",
    CORPORA: "simulate_.*|read_.*|count_parts|(clean|filter)_corpus|sample_pairs",
    MODELS: "train_model|score_pairs|cross_validate",
    ANALYSES: "",
    TABLES: "tabulate_.*|render_table|plot_figure|write_report",
}
# The seconds of a job, as in the demo. A network's jobs take far longer, so where this variable is
# set the workflow announces their costs.
WATCHED, ANNOUNCEMENT = "IDIOLECT_WATCHED", "Expected of the networks' jobs: "
USUAL_SECONDS = {DOWNLOADS: 2, CORPORA: 1, MODELS: 3, ANALYSES: 2, TABLES: 0.2}
TARGETS = ("total", "all", "verification", "prepare", "keep_models")  # these run nothing
JOBS_NAMED = 2
ALMOST = 0.99  # the share of a job that has done its epochs, but not yet finished
SURE_AFTER = 0.3  # the share of the work after which the pace so far outweighs the expectation


class Cost(NamedTuple):
    seconds: float
    epochs: int  # 0 where the job's epochs do not tell how far it is


def announcement(costs: Mapping[int, Cost]) -> str:
    """The line by which the workflow tells the display these costs, by the jobs' numbers."""
    return ANNOUNCEMENT + json.dumps(
        {job: (round(c.seconds), c.epochs) for job, c in costs.items()}
    )


def stage_of(rule: str) -> str:
    return next((name for name, rules in STAGES.items() if re.fullmatch(rules, rule)), ANALYSES)


def job_name(log: str) -> str:
    return f"{PurePath(log).parent.name} {PurePath(log).stem}"


@dataclass
class Run:
    expected_seconds: Mapping[str, float] = field(default_factory=dict)  # by stage
    started: float = field(default_factory=time.monotonic)
    study: str | None = None
    planned: Counter[str] = field(default_factory=Counter)  # jobs, by stage
    done: Counter[str] = field(default_factory=Counter)
    failed: dict[str, str] = field(default_factory=dict)  # each job's log, by its number
    running: dict[str, str] = field(default_factory=dict)  # the same for those under way
    reached: dict[str, str] = field(default_factory=dict)  # how far a long job is, by its name
    costs: dict[str, Cost] = field(default_factory=dict)  # of the networks' jobs, by number
    shares: dict[str, float] = field(default_factory=dict)  # how much of each of those is done
    _block: str = ""  # the heading of the indented lines that are being read
    _job: str = ""
    _log: str = ""

    def read(self, line: str) -> str | None:
        """Returns the log of the job that this line says has finished."""
        if found := re.match(r"Study: (\S+)", line):
            self.study = found[1]
        elif re.match(r"Job stats:|(local)?rule \w+:|Error in rule ", line):
            self._block, self._job, self._log = line, "", ""
        elif self._block.startswith("Job stats") and (found := re.match(r"(\w+) +(\d+)$", line)):
            if found[1] not in TARGETS:
                self.planned[stage_of(found[1])] += int(found[2])
        elif found := re.match(r"    (jobid|log): (.*?)( \(check log.*)?$", line):
            setattr(self, "_job" if found[1] == "jobid" else "_log", found[2])
            if self._job and self._log:
                self.running[self._job] = self._log
                self.reached.pop(job_name(self._log), None)
                if self._block.startswith("Error"):
                    self.failed[self._job] = self.running.pop(self._job)
        elif line.startswith(ANNOUNCEMENT):
            announced = json.loads(line.removeprefix(ANNOUNCEMENT))
            self.costs = {job: Cost(*cost) for job, cost in announced.items()}
        elif found := re.match(r"\[(\w+)/(\S+)\] ([^:]+: \d+%)", line):
            self._reach(f"{found[1]} {found[2]}", found[3])
        elif found := re.match(r"Finished jobid: (\d+) \(Rule: (\w+)\)", line):
            self.failed.pop(found[1], None)  # a retry has succeeded
            if found[1] in self.costs:
                self.shares[found[1]] = 1
            if found[2] not in TARGETS:
                self.done[stage_of(found[2])] += 1
                return self.running.pop(found[1], found[2])
        return None

    def _reach(self, name: str, point: str) -> None:
        self.reached[name] = point
        job = next((job for job, log in self.running.items() if job_name(log) == name), "")
        epochs = self.costs[job].epochs if job in self.costs else 0
        if epochs and (found := re.fullmatch(r"Epoch (\d+): (\d+)%", point)):
            self.shares[job] = min(ALMOST, (int(found[1]) - 1 + int(found[2]) / 100) / epochs)

    @property
    def activity(self) -> str:
        """The jobs that have been running longest, and how far they have come."""
        names = [*map(job_name, self.running.values())]
        shown = [f"{n} ({self.reached[n]})" if n in self.reached else n for n in names[:JOBS_NAMED]]
        others = len(names) - len(shown)
        return ", ".join(shown) + (f" and {others} more" if others else "")

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def _work(self, stage: str) -> tuple[float, float]:
        """The expected seconds of the stage, and of the part of it that is done."""
        costs, shares = (self.costs, self.shares) if stage == MODELS else ({}, {})
        usual, finished = USUAL_SECONDS[stage], [*shares.values()].count(1)
        whole = usual * (self.planned[stage] - len(costs)) + sum(c.seconds for c in costs.values())
        done = usual * (self.done[stage] - finished)
        done += sum(costs[job].seconds * share for job, share in shares.items())
        expected = self.expected_seconds.get(stage, whole)
        return expected, expected * done / whole

    @property
    def seconds_left(self) -> float | None:
        work = [*map(self._work, +self.planned)]
        total, done = sum(whole for whole, _ in work), sum(part for _, part in work)
        trusted = SURE_AFTER * total if self.expected_seconds else 0
        if done + trusted <= SURE_AFTER * total / 3:
            return None
        return (total - done) * (self.seconds + trusted) / (done + trusted)


def in_minutes(seconds: float) -> str:
    if seconds < 45:
        return "under a minute"
    minutes = round(seconds / 60)
    if minutes < 100:
        return f"about {minutes} minute{'s' * (minutes > 1)}"
    return f"about {minutes / 60:.0f} hours"
