"""What a run of days meets on a real Slurm, each shown with a job that does what it is told."""

import os
import signal
from contextlib import contextmanager

import pytest

from support.project import Project
from support.slurm import QUICK_POLLING, running_slurm, why_unavailable

pytestmark = [
    pytest.mark.workflow,
    pytest.mark.skipif(bool(why_unavailable()), reason=str(why_unavailable())),
]

# The job writes its output at once, so an output that exists says nothing of how it ended.
RULES = """
rule obedient:
    output:
        "{name}.txt",
    resources:
        gpu=1,
        mem_mb=memory(100),
        runtime=5,
    shell:
        "echo half > {output}; echo $SLURM_JOB_ID {resources.mem_mb} >> starts; "
        "until [ -e status ]; do sleep 0.2; done; "
        "status=$(cat status); rm status; [ $status != killed ] || kill -KILL 0; "
        "echo whole > {output}; exit $status"


use rule obedient as follower with:
    input:
        "first.txt",
    output:
        "second.out",


rule all:"""


class Run:
    def __init__(self, cluster, folder, process):
        self.cluster, self.folder, self.process = cluster, folder, process

    def said(self):
        return "".join(log.read_text() for log in self.folder.glob(".snakemake/log/*.log"))

    def starts(self):
        """The Slurm id and the memory of each job that has started."""
        path = self.folder / "starts"
        return [tuple(line.split()) for line in path.read_text().splitlines()]

    def started(self, count):
        self.cluster.wait_for(lambda: len(self.starts()) >= count or self.process.poll())
        assert len(self.starts()) == count, self.said()
        return self.starts()[-1][0]

    def end_job(self, status=0):
        (self.folder / "order").write_text(str(status))
        (self.folder / "order").rename(self.folder / "status")

    def ended(self):
        self.process.communicate(timeout=90)
        return self.process.returncode


@contextmanager
def obedient_run(folder, *words, partition="cards", **settings):
    project = Project.clone(folder)
    project.edit("Snakefile", "rule all:", RULES)
    (folder / "starts").touch()
    command = [*words, "--profile=slurm-gpu", *QUICK_POLLING, "--config", "study=demo"]
    with running_slurm(**settings) as cluster:
        project.environment |= cluster.environment | {"IDIOLECT_PARTITION": partition}
        with project.start(*command) as process:
            try:
                run = Run(cluster, folder, process)
                run.started(1)
                yield run
            finally:
                process.kill()


def test_a_run_outlasts_a_failing_squeue(tmp_path):
    with obedient_run(tmp_path, "first.txt") as run:
        with run.cluster.squeue_failing() as failures:
            run.cluster.wait_for(lambda: failures() >= 5)
        run.end_job(1)  # which only squeue can tell
        run.started(2)
        run.end_job()
        assert run.ended() == 0
    assert run.said().count("Slurm does not answer") == 1


def test_a_run_outlasts_a_controller_that_is_down_when_the_next_job_is_due(tmp_path):
    with obedient_run(tmp_path, "second.out", "--retries=0", MessageTimeout=2) as run:
        with run.cluster.controller_down():
            run.end_job()
            run.cluster.wait_for(lambda: "waits until Slurm answers" in run.said())
        run.started(2)
        run.end_job()
        assert run.ended() == 0
    assert (tmp_path / "second.out").read_text() == "whole\n"


@pytest.mark.parametrize("partition", ["cards", "requeuing"])
def test_a_preempted_job_starts_again_as_it_was_and_uses_up_no_retry(tmp_path, partition):
    with obedient_run(tmp_path, "first.txt", "--retries=0", partition=partition) as run:
        first = run.started(1)
        run.cluster.preempt_gpu_jobs()
        if partition == "requeuing":  # or Slurm would keep it waiting for two minutes
            run.cluster.ask("scontrol", "update", f"JobId={first}", "StartTime=now")
        assert (run.started(2) == first) == (partition == "requeuing")
        run.end_job()
        assert run.ended() == 0
    assert [memory for _, memory in run.starts()] == ["100", "100"]
    assert (tmp_path / "first.txt").read_text() == "whole\n"


@pytest.mark.parametrize("succeeds", [True, False])
def test_a_job_that_slurm_has_forgotten_counts_as_what_it_was(tmp_path, succeeds):
    words = ["first.txt", "--retries=0", "--latency-wait=2"]
    with obedient_run(tmp_path, *words, MinJobAge=6) as run:
        os.kill(run.process.pid, signal.SIGSTOP)
        run.end_job(0 if succeeds else "killed")
        run.cluster.wait_for(lambda: not run.cluster.jobs())
        assert (tmp_path / "first.txt").read_text() == ("whole\n" if succeeds else "half\n")
        os.kill(run.process.pid, signal.SIGCONT)
        assert (run.ended() == 0) == succeeds
    assert (tmp_path / "first.txt").exists() == succeeds
    assert ("Slurm no longer lists" in run.said()) != succeeds


def test_a_job_that_is_cancelled_or_out_of_time_is_tried_again_with_more(tmp_path):
    with obedient_run(tmp_path, "first.txt") as run:
        run.cluster.ask("scancel", run.started(1))
        run.cluster.run_out_of_time(run.started(2))
        run.started(3)
        run.end_job()
        assert run.ended() == 0
        assert [job["JobState"] for job in run.cluster.jobs()[:2]] == ["CANCELLED", "TIMEOUT"]
    assert [memory for _, memory in run.starts()] == ["100", "200", "400"]
