"""Where a model's pretrained encoder comes from."""

import re
from dataclasses import dataclass
from pathlib import Path

from idiolect.config.checks import existing, plain
from idiolect.errors import IdiolectError

ENCODERS = Path("resources/encoders")
HUB_NAME = r"[A-Za-z0-9][\w.-]*(/[\w.-]+)?"


@dataclass(frozen=True)
class EncoderSource:
    name: str
    revision: str | None
    local: bool
    with_weights: bool = True  # false where only the tokeniser is wanted

    @property
    def key(self) -> str:
        revision = f"--{self.revision}" if self.revision else ""
        part = "" if self.with_weights else "--tokenizer"
        return plain(self.name.replace("/", "--") + revision + part)

    @property
    def path(self) -> str:
        return self.name if self.local else str(ENCODERS / self.key)


def plan_encoder(
    name: str, revision: str | None, key: str, with_weights: bool = True
) -> EncoderSource:
    if re.fullmatch(HUB_NAME, name) and not Path(name).is_dir():
        return EncoderSource(name, revision, local=False, with_weights=with_weights)
    folder = existing(name, key)
    # Older sentence-transformers folders keep the encoder in their first module's subfolder.
    folder = next((config.parent for config in folder.glob("0_*/config.json")), folder)
    if with_weights and not (folder / "config.json").is_file():
        raise IdiolectError(f"'{key}' names {folder}, which has no config.json of an encoder.")
    return EncoderSource(str(folder), None, local=True)
