"""The count of texts and authors that each step leaves."""

from dataclasses import dataclass, field
from typing import Any

from idiolect.errors import IdiolectError


@dataclass
class Funnel:
    rows: list[dict[str, Any]] = field(default_factory=list)

    def add(self, step: str, texts: int, authors: int, changed: int = 0) -> None:
        dropped = self.rows[-1]["texts"] - texts if self.rows else 0
        self.rows.append(
            {
                "step": step,
                "texts": texts,
                "authors": authors,
                "texts_dropped": dropped,
                "texts_changed": changed,
            }
        )

    def require_authors(self, needed: int, purpose: str) -> None:
        """Fail with the step at which too few authors were left."""
        for before, row in zip(self.rows[:1] + self.rows, self.rows, strict=False):
            if row["authors"] < needed:
                raise IdiolectError(
                    f"Too little is left {purpose}, which needs {needed} authors: the step "
                    f"'{row['step']}' went from {before['texts']} texts by {before['authors']} "
                    f"authors to {row['texts']} texts by {row['authors']}. Relax the setting it "
                    "names, or add texts."
                )
