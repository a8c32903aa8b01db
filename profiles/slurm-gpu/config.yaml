__use_yte__: true
__definitions__:
  - import os, shutil

default-resources:
  # The one place for your site's names: write them here, or set the variables.
  # An empty one leaves the choice to Slurm.
  slurm_account: ?repr(os.environ.get("IDIOLECT_ACCOUNT", ""))
  slurm_partition: ?repr(os.environ.get("IDIOLECT_PARTITION", ""))
  # The rules know by this key that they are on a cluster.
  gpu_partition: ?repr(os.environ.get("IDIOLECT_GPU_PARTITION", ""))
  # No job asks for more than these, whatever its size or attempt.
  max_minutes: ?repr(os.environ.get("IDIOLECT_MAX_MINUTES") or "1440")
  max_memory: ?repr(os.environ.get("IDIOLECT_MAX_MEM_MB") or "120000")
  # No job uses MPI. That this key is present makes a job start directly, and not through an srun
  # from which the jobstep plugin has removed SLURM_CONF.
  mpi: 0

executor: slurm
jobs: 50
resources:
  downloads: 4
retries: 2
keep-going: true
show-failed-logs: true # a cluster job's own output never reaches the terminal
latency-wait: 60
slurm-status-command: squeue # for an unpatched plugin: its sacct hangs where there is no accounting

?if shutil.which("conda") and os.environ.get("IDIOLECT_CONDA") != "0":
  software-deployment-method: conda
