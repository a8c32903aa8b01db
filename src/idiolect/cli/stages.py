"""How far a run has come, as read from Snakemake's log."""

import re
import time
from collections import Counter
from dataclasses import dataclass, field

ANALYSES = "Analyses"  # also of every rule that a user's experiment adds
STAGES = {
    "Downloads": "retrieve_.*",
    "Corpora": "simulate_.*|read_.*|count_parts|(clean|filter)_corpus|sample_pairs",
    "Models": "train_model|score_pairs|cross_validate",
    ANALYSES: "",
    "Tables and report": "tabulate_.*|render_table|plot_figure|write_report",
}
# How long a job takes beside the others, by the demo's. The time left is in proportion to these.
WEIGHTS = {"Downloads": 4, "Corpora": 1, "Models": 8, ANALYSES: 3, "Tables and report": 0.3}
TARGETS = ("total", "all", "verification", "prepare", "keep_models")  # these run nothing
SURE_AFTER = 0.3  # the share of the work after which the pace so far alone gives the time left


def stage_of(rule: str) -> str:
    return next((name for name, rules in STAGES.items() if re.fullmatch(rules, rule)), ANALYSES)


@dataclass
class Run:
    expected_seconds: float | None = None
    started: float = field(default_factory=time.monotonic)
    study: str | None = None
    planned: Counter[str] = field(default_factory=Counter)  # jobs, by stage
    done: Counter[str] = field(default_factory=Counter)
    failed: dict[str, str] = field(default_factory=dict)  # each job's log, by its number
    logs: dict[str, str] = field(default_factory=dict)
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
                in_error = self._block.startswith("Error")
                (self.failed if in_error else self.logs)[self._job] = self._log
        elif found := re.match(r"Finished jobid: (\d+) \(Rule: (\w+)\)", line):
            self.failed.pop(found[1], None)  # a retry has succeeded
            if found[2] not in TARGETS:
                self.done[stage_of(found[2])] += 1
                return self.logs.get(found[1], found[2])
        return None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def seconds_left(self) -> float | None:
        done, planned = (
            sum(WEIGHTS[stage] * jobs for stage, jobs in counts.items())
            for counts in (self.done, self.planned)
        )
        share = done / planned if planned else 0
        at_this_pace = self.seconds * (1 - share) / max(share, 1e-9)
        if self.expected_seconds is None:
            return at_this_pace if share > SURE_AFTER / 3 else None
        trust = min(1, share / SURE_AFTER)
        as_expected = max(self.expected_seconds - self.seconds, self.expected_seconds * 0.1)
        return trust * at_this_pace + (1 - trust) * as_expected


def in_minutes(seconds: float) -> str:
    if seconds < 45:
        return "under a minute"
    minutes = round(seconds / 60)
    if minutes < 100:
        return f"about {minutes} minute{'s' * (minutes > 1)}"
    return f"about {minutes / 60:.0f} hours"
