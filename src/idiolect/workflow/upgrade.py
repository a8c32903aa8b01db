"""What an upgrade keeps of a study that an earlier release ran."""

from collections.abc import Iterator
from pathlib import Path

from idiolect.errors import IdiolectError
from idiolect.methods.folder import read_description
from idiolect.methods.planning import Model
from idiolect.workflow.plan import Study


def _trained_as_planned(folder: Path, model: Model) -> bool:
    """A setting that only one of the two releases has is no difference."""
    try:
        stored = read_description(folder)
    except IdiolectError:
        return False
    shared = stored.settings.keys() & model.settings.keys()
    return stored.recipe == model.recipe and all(
        stored.settings[name] == model.settings[name] for name in shared
    )


def files_to_keep(study: Study, results: Path) -> Iterator[Path]:
    """The models whose settings are still the study's, and the rest of what was read from their
    sources: reading that again could download a source again, and so retrain every model."""
    for name, corpus in study.corpora.items():
        kept = {
            run: model
            for run, model in study.models.items()
            if _trained_as_planned(results / "models" / name / run, model)
        }
        if corpus.plan.retrained_model not in kept:  # it chose the authors that these trained on
            kept = {run: model for run, model in kept.items() if not model.on_tercile}
        yield from (results / "models" / name / run for run in kept)
        side_tables = [
            *(f"prices/{part}.parquet" for part in corpus.prices),
            *(f"attributes/{attribute}.parquet" for attribute in corpus.plan.attributes),
        ]
        if kept:
            yield from filter(Path.exists, (results / "corpora" / name / f for f in side_tables))
