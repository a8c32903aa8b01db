"""Choosing the study and stacking its layers of config.

From weakest to strongest: config.yaml, the built-in study's file, the user's overrides.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from idiolect.config.checks import mapping, one_of, plain, safe_name
from idiolect.errors import IdiolectError


def merge(weak: Mapping[str, Any], strong: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(weak)
    for key, value in strong.items():
        if isinstance(value, Mapping):
            below = merged.get(key)
            merged[key] = merge(below if isinstance(below, Mapping) else {}, value)
        else:
            # Nested values of --config arrive as strings.
            merged[key] = None if value in ("null", "None") else value
    return merged


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        return mapping(yaml.safe_load(path.read_text("utf-8-sig")) or {}, str(path))
    except (yaml.YAMLError, UnicodeError) as error:
        raise IdiolectError(f"{path} is not valid YAML: {error}") from None


def stack(
    folder: Path, overrides: Mapping[str, Any], files: Sequence[Path], default: str | None
) -> dict[str, Any]:
    """The study's whole config. `overrides` already holds what `files` say."""
    base = read_yaml(folder / "config.yaml")
    built_in = {path.stem: path for path in (folder / "studies").glob("*.yaml")}
    if "study" in overrides:
        name = safe_name(overrides["study"], "study")
        if name not in built_in and set(overrides) == {"study"}:
            one_of(name, built_in, "study")
    elif files and _brings_a_corpus(overrides):
        name = plain(files[-1].stem)
    else:
        name = default or base["study"]
    study = read_yaml(built_in[name]) if name in built_in else {}
    return merge(merge(base, study), overrides) | {"study": name}


def _brings_a_corpus(overrides: Mapping[str, Any]) -> bool:
    corpora = overrides.get("corpora")
    return isinstance(corpora, Mapping) and any(
        isinstance(corpus, Mapping) and "source" in corpus for corpus in corpora.values()
    )
