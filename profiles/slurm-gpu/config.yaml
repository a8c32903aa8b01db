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

executor: slurm
jobs: 50
resources:
  downloads: 4
retries: 2
keep-going: true
show-failed-logs: true # a cluster job's own output never reaches the terminal
latency-wait: 60
slurm-status-command: squeue # the default, sacct, hangs on a cluster without accounting

?if shutil.which("conda") and os.environ.get("IDIOLECT_CONDA") != "0":
  software-deployment-method: conda
