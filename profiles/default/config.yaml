# Snakemake applies this to every run, over any --profile: keep resources out of it.

# Each rule's params hold its settings and a digest of its code and its libraries' versions.
# Snakemake's `code` and `software-env` triggers would retrain after a comment, or on another device.
rerun-triggers: [mtime, params, input]
rerun-incomplete: true

# The default solves a linear program each time that a job ends.
scheduler: greedy
