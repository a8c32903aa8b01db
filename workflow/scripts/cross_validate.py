from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.methods.base import Hardware
from idiolect.workflow.cross_validation import cross_validate
from idiolect.workflow.pipeline import Task

with logged_to(snakemake.log[0]) as record:
    params = snakemake.params
    record["seed"] = params.seed
    task = Task(
        corpus=Path(snakemake.input.corpus),
        pairs=Path(),  # each fold has its own, and its own checkpoints
        checkpoints=Path(),
        pretrained=[Path(path) for path in params.pretrained],
        output=Path(snakemake.output.folder),
        seed=params.seed,
        hardware=Hardware(**params.hardware),
    )
    scored = cross_validate(task, params.recipe, params.settings, **params.folds)
    scored.to_parquet(snakemake.output.scores, index=False)
