"""Checking one section of the config, with messages that name the key."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from idiolect.errors import IdiolectError, nearest

Section = TypeVar("Section")

NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
_adapter: Any = cache(TypeAdapter)


def _join(key: str, name: object) -> str:
    return f"{key}.{name}" if key else str(name)


def mapping(value: object, key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise IdiolectError(f"'{key}' should hold `key: value` lines, not {value!r}.")
    return dict(value)


def known_keys(values: Mapping[str, Any], valid: Collection[str], key: str) -> None:
    for name in values:
        if name not in valid:
            hint = nearest(str(name), valid) or "This section takes no settings."
            raise IdiolectError(f"Unknown setting '{_join(key, name)}'. {hint}")


def one_of(value: object, valid: Collection[str], key: str) -> str:
    if not isinstance(value, str) or value not in valid:
        choices = ", ".join(sorted(valid)) or "(nothing)"
        raise IdiolectError(
            f"'{key}' is {value!r}, but should be one of: {choices}. {nearest(str(value), valid)}"
        )
    return value


def safe_name(value: object, key: str) -> str:
    """Studies, corpora and models name folders, so their names are restricted."""
    if not isinstance(value, str) or not re.fullmatch(NAME, value):
        raise IdiolectError(
            f"{value!r} in '{key}' should be a name of letters, digits, '_', '.' and '-' "
            "(in quotes if it is a number)."
        )
    return value


def names(value: object, valid: Collection[str], key: str) -> list[str]:
    if not isinstance(value, list):
        raise IdiolectError(f"'{key}' should be a list of names, not {value!r}.")
    return list(dict.fromkeys(one_of(name, valid, key) for name in value))


def entries(config: Mapping[str, Any], key: str) -> dict[str, dict[str, Any]]:
    """The named entries of a section; `name: null` removes one that a weaker layer has."""
    return {
        safe_name(name, key): mapping(entry, f"{key}.{name}")
        for name, entry in mapping(config[key], key).items()
        if entry is not None
    }


def section(schema: type[Section], value: object, key: str) -> Section:
    values = mapping(value, key)
    fields: dict[str, Any] = schema.__annotations__
    known_keys(values, fields, key)
    for name, field in fields.items():
        if name not in values:
            raise IdiolectError(f"Setting '{_join(key, name)}' is missing.")
        origin: object = get_origin(field)
        if origin is Literal:
            one_of(values[name], get_args(field), _join(key, name))
    try:
        checked: Section = _adapter(schema).validate_python(values)
    except ValidationError as error:
        errors = error.errors()
        name, given = str(errors[0]["loc"][0]), errors[0]["input"]
        reasons = "; or ".join(
            problem["msg"].removeprefix("Value error, ").replace("Input", "it", 1)
            for problem in errors
            if problem["loc"][0] == name and problem["input"] == given
        )
        raise IdiolectError(f"Setting '{_join(key, name)}' is {given!r}: {reasons}.") from None
    return checked
