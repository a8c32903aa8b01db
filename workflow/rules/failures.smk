# Snakemake records the params and inputs of a job that failed, as if it had succeeded, and deletes
# its outputs. The next run would find no change, and take the tables made from the earlier outputs
# for up to date. So a failure leaves the record of the job's last success as it is.

from snakemake.jobs import Job
from snakemake.persistence import PersistenceBase


def record_only_successes():
    postprocess, record, failed = Job.postprocess, PersistenceBase.finished, set()

    async def settle(job, *, error=False, **options):
        (failed.add if error else failed.discard)(job)
        await postprocess(job, error=error, **options)

    def unmark(persistence, job):
        for path in job.output:
            persistence._unmark_incomplete(persistence._get_key(path))

    async def finished(persistence, job):
        if job in failed:
            unmark(persistence, job)
        else:
            await record(persistence, job)

    Job.postprocess, PersistenceBase.finished = settle, finished
    PersistenceBase.cleanup = unmark  # it would delete the record when an output does not appear


record_only_successes()  # not in `onstart`, which a job on a cluster's node does not run
