"""The trainings behind each table of scores, and the rows that they fill."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from idiolect.config.checks import known_keys, mapping
from idiolect.errors import IdiolectError
from idiolect.files import digest_of
from idiolect.methods import schemas
from idiolect.workflow.models import RETRAINABLE, ModelPlanner

MEASURES, THIRDS = ("consistency", "distinctiveness"), ("high", "moderate", "low")
PARTITIONS = ["random", *(f"{measure}-{third}" for measure in MEASURES for third in THIRDS)]
SWEPT = ("same_margin", "different_margin", "alpha", "mask_rate")
CHANGEABLE = {name for recipe in RETRAINABLE for name in schemas.RECIPES[recipe].__annotations__}


@dataclass(frozen=True)
class ScoreRow:
    run: str  # the model's name on disk
    labels: dict[str, Any]
    column: str = "score"


class Retrainings:
    """Each method is named after its table, and adds the models that it needs to the planner."""

    def __init__(self, config: Mapping[str, Any], planner: ModelPlanner) -> None:
        self.planner = planner
        self.overrides = mapping(config["retraining"], "retraining")
        known_keys(self.overrides, CHANGEABLE, "retraining")
        if not isinstance(config["sweep"], list):
            raise IdiolectError(f"'sweep' should be a list of settings, not {config['sweep']!r}.")
        self.sweep = [mapping(entry, "sweep") for entry in config["sweep"]]
        for entry in self.sweep:
            known_keys(entry, CHANGEABLE, "sweep")

    def _retrained(
        self, base: str, suffix: str, changes: Mapping[str, Any], partition: str | None = None
    ) -> str:
        """The model takes those of the `retraining` settings that its recipe has."""
        recipe = self.planner.models[base].recipe
        wanted = self.planner.models[base].settings | {"windows": 1} | self.overrides
        given = {name: wanted[name] for name in schemas.RECIPES[recipe].__annotations__}
        self.planner.build(recipe, given, base, "retraining")  # so that an error names its key
        model = self.planner.build(recipe, given | dict(changes), base, "sweep")
        return self.planner.add(f"{base}.{suffix}", replace(model, partition=partition))

    def _reference(self, base: str) -> str:
        return self._retrained(base, "reference", {})

    def ordering(self, bases: list[str]) -> Iterator[ScoreRow]:
        for base in bases:
            labels = {"model": base, "permuted": "nothing", "tested_on": "original"}
            yield ScoreRow(self._reference(base), labels)
            for view in ("tokens", "sentences"):
                run = self._retrained(base, view, {"view": view})
                yield ScoreRow(run, labels | {"permuted": view, "tested_on": "permuted"})
                yield ScoreRow(run, labels | {"permuted": view}, "score_original")

    def word_classes(self, bases: list[str]) -> Iterator[ScoreRow]:
        for base in bases:
            yield ScoreRow(self._reference(base), {"model": base, "words": "all"})
            for view in ("function", "content"):
                run = self._retrained(base, view, {"view": view})
                yield ScoreRow(run, {"model": base, "words": view})

    def tokenizers(self) -> Iterator[ScoreRow]:
        for name, run in self.planner.tokenizers.items():
            yield ScoreRow(run, {"tokenizer": name})

    def partitions(self, base: str) -> Iterator[ScoreRow]:
        for measure in MEASURES:
            for third in ("random", *THIRDS):
                partition = third if third == "random" else f"{measure}-{third}"
                run = self._retrained(base, partition, {}, partition)
                yield ScoreRow(run, {"model": base, "measure": measure, "third": third})

    def hyperparameters(self, base: str) -> Iterator[ScoreRow]:
        """A change to a setting that the model's recipe lacks is left out."""
        own = self.planner.models[base].settings.keys()
        sweep = [entry for entry in self.sweep if entry.keys() <= own]
        swept = [*SWEPT, *(name for entry in sweep for name in entry)]
        shown, runs = [name for name in swept if name in own], [self._reference(base)]
        for entry in sweep:
            runs.append(self._retrained(base, f"sweep-{digest_of(entry)[:6]}", entry))
        for run in dict.fromkeys(runs):
            values = self.planner.models[run].settings
            yield ScoreRow(run, {"model": base} | {name: values[name] for name in shown})
