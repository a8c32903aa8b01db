"""What every model folder holds: model.json and a model card. Nothing in it is a pickle."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from idiolect.errors import IdiolectError
from idiolect.files import files_under, read_json, sha256_of, write_json

# 2 adds the setting `layout`, and normalised scores; 3 adds `edition`, and the corpus's register.
FORMAT_VERSION = 3
DESCRIPTION, CARD = "model.json", "README.md"
CARD_TITLE = "# An idiolect model: "


@dataclass(frozen=True)
class Description:
    recipe: str
    settings: Mapping[str, Any]
    threshold: float  # a score above it means "same author"
    facts: dict[str, Any] = field(default_factory=dict)  # about the encoder and the training
    summary: str = ""


def _card(description: Description) -> str:
    details = json.dumps({"settings": description.settings, **description.facts}, indent=2)
    calibration = "It is not calibrated, so it gives scores and no likelihood ratios."
    if measured := description.facts.get("calibration"):
        calibration = (
            f"Its likelihood ratios were calibrated on {measured['authors']} authors who were used "
            f"for neither training nor stopping. Across halves of them, Cllr is "
            f"{measured['cllr']:.3f} and the equal error rate {measured['eer']:.3f}."
        )
    return (
        f"{CARD_TITLE}{description.recipe}\n\n{description.summary} A score above "
        f"{description.threshold:.4f} counts as the same author.\n\n{calibration}\n\n"
        "It is meant for research on writing style. Its answers hold for texts like those it was "
        "measured on, and are no proof of who wrote a text. Do not use it to unmask people who "
        "write anonymously.\n\n"
        f"```json\n{details}\n```\n"
    )


def write_description(folder: Path, description: Description) -> None:
    """The last thing to be written, since it records the other files' checksums."""
    folder.mkdir(parents=True, exist_ok=True)
    others = [file for file in files_under(folder) if file.name not in (DESCRIPTION, CARD)]
    checksums = {file.relative_to(folder).as_posix(): sha256_of(file) for file in others}
    stored = {"format_version": FORMAT_VERSION, **asdict(description), "sha256": checksums}
    write_json(folder / DESCRIPTION, stored)
    (folder / CARD).write_text(_card(description), "utf-8")


def _read(folder: Path) -> tuple[Description, dict[str, str]]:
    try:
        stored = read_json(folder / DESCRIPTION)
        if (version := stored.pop("format_version")) > FORMAT_VERSION:
            raise IdiolectError(f"{folder} has format {version}, which needs a newer idiolect.")
        checksums = dict(stored.pop("sha256", {}))
        return Description(**stored), checksums
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise IdiolectError(f"{folder} is not a whole model folder: {error!r}") from None


def read_description(folder: Path) -> Description:
    return _read(folder)[0]


def model_files(folder: Path) -> set[str]:
    """Those of a folder's files that are its model's. None are, if it holds no readable model."""
    try:
        listed = {DESCRIPTION, CARD, *_read(folder)[1]}
    except IdiolectError:
        return set()
    return listed & {file.relative_to(folder).as_posix() for file in files_under(folder)}


def has_card(folder: Path) -> bool:
    card = folder / CARD
    return card.is_file() and card.read_bytes().startswith(CARD_TITLE.encode())


def require_intact(folder: Path) -> None:
    present = {file.relative_to(folder).as_posix(): file for file in files_under(folder)}
    for name, checksum in _read(folder)[1].items():
        if name not in present or sha256_of(present[name]) != checksum:
            fault = "has changed" if name in present else "is missing"
            raise IdiolectError(f"The model in {folder} is damaged: {name} {fault}.")
