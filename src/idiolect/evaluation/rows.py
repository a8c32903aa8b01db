"""What the rows of every table share."""

from typing import Any

from idiolect.methods.folder import Description

Row = dict[str, Any]
Z_95 = 1.959964


def notes(*parts: str | None) -> str:
    return "; ".join(filter(None, parts))


def training_behind(model: Description, *remarks: str | None) -> Row:
    """The last columns of a row: the size of the model's training, and what a reader must know."""
    facts = model.facts
    labelled = [f"{kind}: {facts[kind]}" for kind in ("control", "shrunken") if kind in facts]
    unsupported = facts.get("unsupported") and not_run(facts["unsupported"])
    return {
        "train_pairs": facts.get("train_pairs", 0),
        "epochs": facts.get("epochs", 0),
        "note": notes(*labelled, unsupported, *remarks),
    }


def with_interval(name: str, value: float, error: float) -> Row:
    return {name: value, f"{name}_low": value - Z_95 * error, f"{name}_high": value + Z_95 * error}


def not_run(reason: object) -> str:
    return f"not run: {reason}"
