from importlib import import_module
from pathlib import Path

from idiolect.jobs import logged_to
from idiolect.models.hardware import Hardware
from idiolect.training.task import Task

with logged_to(snakemake.log[0]):
    params = snakemake.params
    task = Task(
        corpus=Path(snakemake.input.corpus),
        pairs=Path(snakemake.input.pairs),
        encoder=Path(*snakemake.input.encoder),
        output=Path(snakemake.output.folder),
        checkpoints=Path(params.checkpoints),
        seed=params.seed,
        hardware=Hardware(**params.hardware),
        checkpoint_seconds=params.checkpoint_seconds,
        code=params.code,
    )
    import_module(f"idiolect.training.{params.recipe}").train(task, params.settings)
