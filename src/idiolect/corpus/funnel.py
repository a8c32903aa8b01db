"""The count of texts and authors that each step leaves."""

from dataclasses import dataclass, field
from typing import Any

from idiolect.errors import IdiolectError

# The steps from a source's records to the cleaned corpus.
READ = "records read"
MISSING_PARTS = "parts missing"
UNREADABLE = "unreadable"
NOTICES = "system notices"
REPOSTS = "retweets and forwards"
NO_AUTHOR = "no author"
NO_TEXT = "no text"
SHORT_AT_SOURCE = "short before cleaning"
BOTS = "bots"
NOTHING_OWN = "only markup, quotations or signatures"
OWN_REPEATS = "repeated by their author"
SHARED_REPEATS = "posted by several authors"

DROPS = (
    UNREADABLE,
    NOTICES,
    REPOSTS,
    NO_AUTHOR,
    NO_TEXT,
    SHORT_AT_SOURCE,
    BOTS,
    NOTHING_OWN,
    OWN_REPEATS,
    SHARED_REPEATS,
)


RARE_DROPS = (NOTICES, REPOSTS)  # a funnel has them only if they dropped something

ADD = "Add texts by more authors."
ADVICE = {
    BOTS: "If they are people, change `cleaning.bot_names` or `cleaning.bot_phrases`.",
    "filters.min_words": "Lower `filters.min_words` (--min-words), or set `filters.join_short`.",
}


@dataclass
class Funnel:
    rows: list[dict[str, Any]] = field(default_factory=list)

    @property
    def changed(self) -> int:
        return sum(row["texts_changed"] for row in self.rows)

    def add(
        self, step: str, texts: int, authors: int, changed: int = 0, reshaped: bool = False
    ) -> None:
        dropped = self.rows[-1]["texts"] - texts if self.rows and not reshaped else 0
        self.rows.append(
            {
                "step": step,
                "texts": texts,
                "authors": authors,
                "texts_dropped": dropped,
                "texts_changed": changed,
            }
        )

    def note_missing(self, parts: int, missing: dict[str, str]) -> None:
        """A row after the first, which counts what was read: a missing part's texts are unknown."""
        if missing:
            step = f"{MISSING_PARTS}: {len(missing)} of {parts}"
            self.rows.insert(1, self.rows[0] | {"step": step, "note": ", ".join(missing)})

    def require_authors(self, needed: int, purpose: str) -> None:
        """Fail with the step at which too few authors were left."""
        for before, row in zip(self.rows[:1] + self.rows, self.rows, strict=False):
            if row["authors"] < needed:
                name = row["step"].partition(" =")[0]
                advice = ADVICE.get(name, f"Relax `{name}`, or add texts." if "." in name else ADD)
                raise IdiolectError(
                    f"Too little is left {purpose}, which needs {needed} authors: the step "
                    f"'{row['step']}' went from {before['texts']} texts by {before['authors']} "
                    f"authors to {row['texts']} texts by {row['authors']}. {advice}"
                )
