"""Table 9: retraining with other margins, scales and masking rates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from idiolect.errors import IdiolectError
from idiolect.experiments.base import (
    INTERVALS,
    CorpusPlan,
    Experiment,
    ScoreRow,
    ScoreTable,
    changes_to_models,
)
from idiolect.files import digest_of
from idiolect.methods.planning import ModelPlanner

SHOWN = ("same_margin", "different_margin", "alpha", "mask_rate")


def _plan_sweep(given: object, planner: ModelPlanner) -> list[dict[str, Any]]:
    if not isinstance(given, list):
        raise IdiolectError(f"'sweep' should be a list of settings, not {given!r}.")
    return [changes_to_models(entry, planner, "sweep") for entry in given]


def _trainings(corpus: CorpusPlan) -> Iterator[ScoreRow]:
    """A change to a setting that the model's method lacks is left out."""
    base, models = corpus.retrained_model, corpus.planner.models
    settings = models[base].settings.keys()
    sweep = [entry for entry in corpus.settings["sweep"] if entry.keys() <= settings]
    swept = [*SHOWN, *(name for entry in sweep for name in entry)]
    shown, runs = [name for name in swept if name in settings], [corpus.reference(base)]
    runs += [corpus.retrained(base, f"sweep-{digest_of(entry)[:6]}", entry) for entry in sweep]
    for run in dict.fromkeys(runs):
        yield ScoreRow(run, {"model": base} | {name: models[run].settings[name] for name in shown})


EXPERIMENT = Experiment(
    [
        ScoreTable(
            "hyperparameters",
            f"Retraining with other settings, such as margins and masking (Table 9). {INTERVALS}",
            trainings=_trainings,
            in_folds=True,
            precise_columns=[*SHOWN, "learning_rate"],
        )
    ],
    study_settings={"sweep": _plan_sweep},
    uses_analysed_model=True,
)
