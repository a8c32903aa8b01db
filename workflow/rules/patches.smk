# Every change to Snakemake's private parts. docs/architecture.md names the test or benchmark that
# shows each to be needed. They apply only to the versions below, and never to another workflow's
# rules: Snakemake does not run the `onstart` of a module.

import asyncio
import threading
from importlib.metadata import version

from snakemake.logging import logger

from idiolect.workflow import forks, slurm

TESTED = {
    "snakemake": "9.27.2",
    "snakemake-interface-executor-plugins": "9.4.0",
    "snakemake-executor-plugin-slurm": "2.8.0",
}


def is_tested(*packages, otherwise):
    others = [name for name in packages if version(name) != TESTED[name]]
    if others and workflow.is_main_process:
        found = ", ".join(f"{name} {version(name)}" for name in others)
        wanted = " ".join(f"{name}=={TESTED[name]}" for name in others)
        logger.warning(f"Untested version: with {found}, {otherwise}. Run: pip install {wanted}")
    return not others


def record_only_successes():
    """Snakemake records a failed job's params and inputs as if it had succeeded. The next run
    would find no change, and take the tables made from the earlier outputs for up to date."""
    from snakemake.jobs import Job
    from snakemake.persistence import PersistenceBase

    postprocess, failed = Job.postprocess, set()
    record, forget = PersistenceBase.finished, PersistenceBase.cleanup

    def is_ours(job):
        return Path(str(job.rule.basedir)).resolve() == (ROOT / "workflow" / "rules").resolve()

    def unmark(persistence, job):
        for path in job.output:
            persistence._unmark_incomplete(persistence._get_key(path))

    async def settle(job, *arguments, **options):
        (failed.add if options.get("error") and is_ours(job) else failed.discard)(job)
        await postprocess(job, *arguments, **options)

    async def finished(persistence, job):
        if job in failed:
            unmark(persistence, job)
        else:
            await record(persistence, job)

    def cleanup(persistence, job):
        """Snakemake's own deletes the record when an output does not appear."""
        (unmark if is_ours(job) else forget)(persistence, job)

    Job.postprocess, PersistenceBase.finished = settle, finished
    PersistenceBase.cleanup = cleanup


def stop_when_told(scheduler):
    """SIGTERM's handler takes the scheduler's lock, which the thread that it interrupts may hold."""
    scheduler._lock = threading.RLock()


def wake_only_for_jobs(scheduler):
    """To limit the jobs a second, the scheduler starts an endless timer whenever a job ends, and
    works out every waiting job's params at each tick. No run reaches the default limit."""
    limiter = scheduler.job_rate_limiter
    if limiter and limiter.max_jobs >= 100 * limiter.timespan:
        scheduler.job_rate_limiter = None


def fork_scripts():
    """Snakemake has no setting for how a script starts, so this replaces the method that does it."""
    from snakemake.script import PythonScript

    start_anew = PythonScript.execute_script

    def start(script, file, edit=False):
        source = Path(script.path.get_path_or_uri(secret_free=True)).resolve()
        elsewhere = script.conda_env or script.container_img or script.env_modules
        if elsewhere or source.parent != (ROOT / "workflow" / "scripts").resolve():
            return start_anew(script, file, edit)
        forks.run_forked(file, script.threads, script.resources.get("tmpdir"))

    worth_it = len([*workflow.dag.needrun_jobs()]) >= forks.FEWEST_JOBS
    if STUDY.hardware["fork_jobs"] and worth_it and sys.platform == "linux":
        PythonScript.execute_script = start


def start_snakemake_once(executor):
    """On a node, the jobstep plugin plans the study only to start a Snakemake that does it again."""
    if "mpi" in SITE:  # without which it would add an srun
        executor.additional_general_args = lambda: "--executor local"


def follow_slurm_jobs(executor):
    """The plugin waits for ever after one failed query, a preemption, or a job that squeue has
    dropped. And while the controller is down, it uses up the retries of every job that is due."""
    settings, latency = workflow.executor_settings, workflow.execution_settings.latency_wait
    pause, clusters = settings.init_seconds_before_status_checks, executor._submitted_job_clusters
    queue = slurm.Queue(executor.run_uuid, clusters, pause, latency, logger.warning)
    folder, submit, held = Path(executor.tmpdir), executor.run_job, []

    def receipt(job):
        return folder / f"{job.jobid}.{job.attempt}.done"

    def submit_or_hold(job):
        if queue.states() is None:
            logger.info(f"Job {job.jobid} waits until Slurm answers.")
            held.append(job)
        else:
            submit(job)

    async def check(submitted):
        executor.next_seconds_between_status_checks = None  # receipts cost the controller nothing
        states = queue.states_if_due() if submitted or held else None
        for info in submitted:
            number, log = info.external_jobid, info.aux["slurm_logfile"]
            outcome = queue.outcome(number, receipt(info.job), states)
            if outcome is None:
                yield info
            elif outcome == slurm.COMPLETED:
                executor.report_job_success(info)
                if not settings.keep_successful_logs:
                    log.unlink(missing_ok=True)
            elif outcome == slurm.PREEMPTED:
                logger.warning(f"Slurm job {number} was preempted, and is submitted again.")
                held.append(info.job)
            else:
                cause = slurm.why_failed(number, outcome)
                executor.report_job_error(info, msg=cause, aux_logs=[str(log)])
        for _ in range(0 if states is None else len(held)):
            await asyncio.to_thread(submit_or_hold, held.pop(0))

    executor.get_job_exec_prefix = lambda job: slurm.unless_done(receipt(job))
    executor.get_job_exec_suffix = lambda job: slurm.leave(receipt(job))
    executor.run_job, executor.check_active_jobs = submit_or_hold, check


def patch_this_run():
    if not CAN_PATCH:
        return
    stop_when_told(workflow.scheduler)
    wake_only_for_jobs(workflow.scheduler)
    executor = workflow.scheduler._executor
    if workflow.local_exec:
        fork_scripts()
    elif type(executor).__module__ == "snakemake_executor_plugin_slurm":
        risk = "a preemption or a failing squeue makes the run wait for ever"
        if executor.array_jobs:
            logger.warning(f"Untested setting: with --slurm-array-jobs, {risk}.")
        elif is_tested(*TESTED, otherwise=risk):
            start_snakemake_once(executor)
            follow_slurm_jobs(executor)


CAN_PATCH = is_tested(
    "snakemake",
    otherwise="Snakemake is left unpatched: tables may stay stale after a job fails, "
    "and a run on Slurm may wait for ever",
)
if CAN_PATCH:
    record_only_successes()  # not in `onstart`, which a job on a cluster's node does not run
