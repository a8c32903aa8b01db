"""What the rows of every table share."""

import math
import re
from collections.abc import Iterable
from typing import Any

from idiolect.files import digest_of
from idiolect.methods.folder import Description

Row = dict[str, Any]
# A row's `auc_resamples` holds its bootstrap's values, by which two rows are compared in pairs.
RESAMPLES = "_resamples"
Z_95 = 1.959964


def notes(*parts: str | None) -> str:
    return "; ".join(filter(None, parts))


def training_behind(model: Description, *remarks: str | None) -> Row:
    """The last columns of a row: the size of the model's training, and what a reader must know."""
    facts = model.facts
    labelled = [f"{kind}: {facts[kind]}" for kind in ("control", "shrunken") if kind in facts]
    unsupported = facts.get("unsupported") and not_run(facts["unsupported"])
    if "folds" in facts:
        labelled.append(f"cross-validated in {facts['folds']} folds")
    return {
        "train_pairs": facts.get("train_pairs", 0),
        "epochs": facts.get("epochs", 0),
        "note": notes(*labelled, unsupported, *remarks),
    }


def in_plain_words(note: str) -> str:
    return re.sub(r"shrunken: (?=\d)", "truncated to ", note).replace("shrunken: ", "narrowed to ")


def with_interval(name: str, value: float, error: float) -> Row:
    return {name: value, f"{name}_low": value - Z_95 * error, f"{name}_high": value + Z_95 * error}


def resampled(name: str, values: Iterable[float], *drawn_from: object) -> Row:
    """Two rows with the same `drawn_from`, such as the authors and a seed, had the same draws."""
    kept = [None if math.isnan(value) else round(float(value), 6) for value in values]
    return {name + RESAMPLES: {"draws": digest_of(drawn_from), "values": kept}}


def not_run(reason: object) -> str:
    return f"not run: {reason}"
