"""Checking one section of the config, with messages that name the key."""

import re
from collections.abc import Collection, Mapping
from dataclasses import asdict
from functools import cache, reduce
from operator import or_
from pathlib import Path
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from idiolect.config.schema import Length, Number, Pattern
from idiolect.errors import IdiolectError, nearest

Section = TypeVar("Section")

NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]*"


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Input should be a number, not true or false")
    return value


def _for_pydantic(hint: Any) -> Any:
    from pydantic import BeforeValidator, Field  # jobs import this module, and have no pydantic

    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return reduce(or_, map(_for_pydantic, parts))
    if origin in (list, dict):
        return origin[tuple(map(_for_pydantic, parts))]
    if origin is not Annotated:
        return hint
    checks: list[Any] = []
    for mark in parts[1:]:
        if isinstance(mark, Number):
            finite = {"allow_inf_nan": False} if parts[0] is float else {}
            checks += [Field(**asdict(mark), **finite), BeforeValidator(_not_boolean)]  # type: ignore[call-overload]
        elif isinstance(mark, Length):
            checks.append(Field(min_length=mark.least))
        elif isinstance(mark, Pattern):
            checks.append(Field(pattern=mark.regex))
    if get_origin(parts[0]) is list:
        checks.append(BeforeValidator(lambda value: [value] if isinstance(value, str) else value))
    return Annotated[_for_pydantic(parts[0]), *checks]


@cache
def fields_of(schema: type) -> dict[str, Any]:
    return get_type_hints(schema, include_extras=True)


@cache
def _adapter(schema: type) -> Any:
    from pydantic import TypeAdapter
    from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

    fields = {name: _for_pydantic(hint) for name, hint in fields_of(schema).items()}
    return TypeAdapter(TypedDict("Section", fields))  # type: ignore[operator]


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


def plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", name).strip("-.") or "file"


def existing(location: str, key: str) -> Path:
    path = Path(location).expanduser()
    if not path.exists():
        siblings = [entry.name for entry in path.parent.glob("*")]
        raise IdiolectError(
            f"'{key}' names {path}, which does not exist (from {Path.cwd()}). "
            f"{nearest(path.name, siblings)}"
        )
    return path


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
    from pydantic import ValidationError

    values, kind = mapping(value, key), cast(Any, schema)
    fields = fields_of(kind)
    known_keys(values, fields, key)
    for name, field in fields.items():
        if name not in values:
            raise IdiolectError(f"Setting '{_join(key, name)}' is missing.")
        origin: object = get_origin(field)
        if origin is Literal:
            one_of(values[name], get_args(field), _join(key, name))
    try:
        checked: Section = _adapter(kind).validate_python(values)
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


def some_settings(schemas: Collection[type], value: object, key: str) -> dict[str, Any]:
    """Any settings of these schemas, each with a value that one of them takes."""
    values, fields = mapping(value, key), [*map(fields_of, schemas)]
    known_keys(values, {name for hints in fields for name in hints}, key)
    for name, given in values.items():
        kinds = reduce(or_, [hints[name] for hints in fields if name in hints])
        section(type("Setting", (), {"__annotations__": {name: kinds}}), {name: given}, key)
    return values
