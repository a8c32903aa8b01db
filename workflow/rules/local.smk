# Changes to how Snakemake schedules and starts jobs, mostly to spare a run on one machine time.

import threading

from snakemake.script import PythonScript

from idiolect.workflow import forks


def stop_when_told():
    """SIGTERM's handler takes the scheduler's lock, which the thread that it interrupts may hold."""
    workflow.scheduler._lock = threading.RLock()


def wake_only_for_jobs():
    """To limit the jobs a second, the scheduler starts an endless timer whenever a job ends, and
    works out every waiting job's params at each tick. On one machine the cores are limit enough."""
    workflow.scheduler.job_rate_limiter = None


def fork_scripts():
    """Snakemake has no setting for how a script starts, so this replaces the method that does it."""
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
