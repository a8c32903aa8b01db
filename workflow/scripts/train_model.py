from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.methods.base import Hardware
from idiolect.workflow.pipeline import Task, train_model
from idiolect.workflow.torchrun import train_in_processes

with logged_to(snakemake.log[0]) as record:
    params = snakemake.params
    record["seed"] = params.seed
    task = Task(
        corpus=Path(snakemake.input.corpus),
        pairs=Path(snakemake.input.pairs),
        pretrained=[Path(path) for path in params.pretrained],
        output=Path(snakemake.output.folder),
        checkpoints=Path(params.checkpoints),
        seed=params.seed,
        hardware=Hardware(**params.hardware),
        checkpoint_seconds=params.checkpoint_seconds,
        code=params.code,
    )
    if params.processes > 1:
        train_in_processes(task, params.recipe, params.settings, params.processes, snakemake.log[0])
    else:
        train_model(task, params.recipe, params.settings)
