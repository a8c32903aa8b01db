# Lets this workflow's scripts start as forks, where they would run in the controller's own Python.

from snakemake.script import PythonScript

from idiolect.workflow import forks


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
    if STUDY.hardware["fork_jobs"] and worth_it and sys.platform == "linux" and not ON_CLUSTER:
        PythonScript.execute_script = start
