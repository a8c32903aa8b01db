"""`idiolect export`: a model as a folder that sentence-transformers loads."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from idiolect.api import Model
from idiolect.cli.output import show
from idiolect.errors import IdiolectError
from idiolect.methods.export import export_model


def execute(given: Namespace) -> None:
    output = given.output.resolve()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise IdiolectError(f"{given.output} is in use. Name a new or an empty folder.")
    model = Model(given.model)
    if model.is_untrained:
        raise IdiolectError(f"`{given.model}` has not been trained, so it has nothing to export.")
    output.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder that exists stays the same one: a shell may be in it, or it may be a mount.
    near = output if output.exists() else output.parent
    with TemporaryDirectory(dir=near, prefix=".export-") as scratch:
        whole = Path(scratch, "whole")
        export = export_model(model.folder, model.description, model.network, whole)
        if near == output:
            for part in list(whole.iterdir()):
                part.rename(output / part.name)
        else:
            whole.rename(output)
    recipe, loading = model.description.recipe, export.loading(str(given.output))
    result = {"folder": str(given.output), "recipe": recipe, "load": loading} | asdict(export)
    lines = [f"Exported {recipe} to {given.output}. Load it with {loading}", *export.notes]
    show(result, lines, given.json)
