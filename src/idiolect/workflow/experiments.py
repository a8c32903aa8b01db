"""Which experiments a corpus gets, and on which models."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from idiolect.config import schema
from idiolect.config.checks import names, one_of, section
from idiolect.workflow import fingerprints
from idiolect.workflow.models import EMBEDDERS, RETRAINABLE, Model, ModelPlanner
from idiolect.workflow.retrainings import Retrainings, ScoreRow

EXPERIMENTS = (
    *("ordering", "word_classes", "tokenizers", "idiolects", "partitions"),
    *("analogies", "hyperparameters", "probes", "calibration", *fingerprints.EXPERIMENTS),
)


@dataclass(frozen=True)
class Experiments:
    names: list[str]
    model: str  # the one that the thirds, the sweep, the analogies and the probes use
    compared: list[str]  # those whose authors are scored, with `model` first
    score_rows: dict[str, list[ScoreRow]]  # by table
    calibrated: list[str]
    fine_tuned: Model | None  # the encoder of the `finetuned` probe


def plan_experiments(
    config: Mapping[str, Any],
    planner: ModelPlanner,
    chosen: list[str],
    models: list[str],
    calibrated: list[str],
) -> Experiments:
    """`models` are the corpus's rows of Table 1. No other is ablated or compared."""
    analysed = section(schema.Analysed, config["analysed"], "analysed")
    retrainable = [name for name in planner.names_of(*RETRAINABLE) if name in planner.listed]
    main = analysed["model"]
    trained = [*models, *(planner.tokenizers.values() if "tokenizers" in chosen else [])]
    if set(chosen) - {"tokenizers", "calibration", *fingerprints.EXPERIMENTS}:
        trained.append(one_of(main, retrainable, "analysed.model"))

    def among(listed: list[str], valid: Collection[str], key: str) -> list[str]:
        known = names(listed, [*valid, *planner.removed], key)
        return [name for name in known if name in trained and name in valid]

    ablated = among(analysed["ablated"], retrainable, "analysed.ablated")
    embedders = planner.names_of(*EMBEDDERS)
    compared = among([main, *analysed["compared"]], embedders, "analysed.compared")
    calibrated = among(calibrated, planner.listed, "calibration.models")
    retrainings = Retrainings(config, planner)
    possible = {
        "ordering": retrainings.ordering(ablated),
        "word_classes": retrainings.word_classes(ablated),
        "tokenizers": retrainings.tokenizers(),
        "partitions": retrainings.partitions(main),
        "hyperparameters": retrainings.hyperparameters(main),
    }
    table_1 = [ScoreRow(name, {"model": name}) for name in models]
    rows = {"verification": table_1, "errors": table_1}
    rows |= {table: list(planned) for table, planned in possible.items() if table in chosen}
    fine_tuned = planner.encoder_of(main) if "probes" in chosen else None
    return Experiments(chosen, main, compared, rows, calibrated, fine_tuned)
