"""What every model folder holds: model.json and a model card. Nothing in it is a pickle."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from idiolect.errors import IdiolectError
from idiolect.files import read_json, write_json

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Description:
    recipe: str
    settings: Mapping[str, Any]
    threshold: float  # a score above it means "same author"
    facts: dict[str, Any] = field(default_factory=dict)  # about the encoder and the training


def write_description(folder: Path, description: Description, summary: str) -> None:
    write_json(folder / "model.json", {"format_version": FORMAT_VERSION} | asdict(description))
    details = json.dumps({"settings": description.settings, **description.facts}, indent=2)
    (folder / "README.md").write_text(
        f"# An idiolect model: {description.recipe}\n\n{summary} A score above "
        f"{description.threshold:.4f} counts as the same author.\n\n"
        "It is meant for research on writing style. Its scores hold for texts like those it was "
        "measured on, and are no proof of who wrote a text.\n\n"
        f"```json\n{details}\n```\n",
        "utf-8",
    )


def read_description(folder: Path) -> Description:
    try:
        stored = read_json(folder / "model.json")
        if (version := stored.pop("format_version")) > FORMAT_VERSION:
            raise IdiolectError(f"{folder} has format {version}, which needs a newer idiolect.")
        return Description(**stored)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise IdiolectError(f"{folder} is not a whole model folder: {error!r}") from None
