"""The style shifts of a study, checked."""

import re
from collections.abc import Mapping
from typing import Any

from idiolect.config import schema
from idiolect.config.checks import mapping, section
from idiolect.errors import IdiolectError

UNSET = {"pattern": None, "replacement": None, "case": None, "graded": False}


def _plan_shift(entry: object, key: str) -> schema.Shift:
    shift = section(schema.Shift, UNSET | mapping(entry, key), key)
    pattern, replacement = shift["pattern"], shift["replacement"]
    if shift["case"] and pattern is None and replacement is None and not shift["graded"]:
        return shift
    if shift["case"] or pattern is None or replacement is None:
        raise IdiolectError(f"'{key}' needs either `pattern` and `replacement`, or `case` alone.")
    try:
        re.sub(pattern, replacement, "")
    except (re.error, IndexError) as error:
        raise IdiolectError(f"'{key}' has a bad pattern or replacement: {error}.") from None
    return shift


def plan_shifts(config: Mapping[str, Any]) -> dict[str, schema.Shift]:
    if mapping(config["shifts"], "shifts").get("random") is not None:
        raise IdiolectError("'shifts.random' is the name of the baseline: choose another.")
    return {
        str(name): _plan_shift(entry, f"shifts.{name}")
        for name, entry in config["shifts"].items()
        if entry is not None
    }
