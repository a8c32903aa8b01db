"""What a reader must know beside an answer, or why there is none."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from idiolect.errors import option

GIVE_REFERENCE = "Give other writers' texts of this kind as {reference}."
OPTIONS = ("reference", "closed")
# With one of these there is no ratio, and no name that would rest on it.
REASONS = {
    "no_words": "{side} has {words} words, and {fewest} are the least that can show a style.",
    "only_copies": (
        "Once copied passages are taken out, too little is left to compare. A copy is not a "
        "style: give texts that were written independently."
    ),
    "uncalibrated": f"This model has no calibration, so its score is no evidence. {GIVE_REFERENCE}",
    "other_language": (
        "{side} shares few of the commonest words with {population} ({share:.0%} of its words). "
        "Compare it with texts of its own language and kind."
    ),
    "other_register": (
        "These texts are unlike {population}, so that different writers of their kind would look "
        f"like one. {GIVE_REFERENCE}"
    ),
    "small_reference": "{why}",
    "genres_unknown": (
        "A model's own calibration does not know how writers change between genres. Give "
        "writers who wrote in both as {reference}."
    ),
    "all_that_is_known": (
        "The text is all that is known of {authors}, so there is nothing of theirs to compare it "
        "with. Add another of their texts, or take it out of the known ones."
    ),
    "few_candidates": (
        "Whether someone else wrote it cannot be told from fewer than 3 candidates. Give other "
        "writers of this kind as {reference}, or use {closed} if one of the candidates is sure to "
        "be the author."
    ),
    "links_uncalibrated": (
        "No probability can be given, so the links and the groups are only the likeliest, and "
        "chance alone would give some. That takes {fewest} accounts with two documents each, or as "
        "many other writers of this kind in {reference}."
    ),
    "changes_uncalibrated": (
        "Without a reference the boundaries are only ranked, and no change is claimed. Give "
        "other writers' texts of this kind, or PAN's solved problems, as {reference}."
    ),
    "one_paragraph": "It has only one paragraph. Put a line break between each two.",
    "tie": "The best candidates tie, so none is named.",
}
WARNINGS = {
    "too_short": "{side} is too short: it has {words} words, and {fewest} are needed.",
    "copies": (
        "{words:,} words that repeat a passage of {source} were left out. A copy is not a style."
    ),
    "known_copies": "{words:,} words of the known texts repeat others, and were left out.",
    "foreign_documents": "Left out, as they seem to be in another language: {count:,} documents.",
    "lost_candidates": "Left out, as all their texts repeat others: {lost} of the candidates.",
    "filed": (
        "The text is itself among the known texts, under {authors}. That document was left out."
    ),
    "typography": (
        "The best candidate depended on characters that only some candidates' texts have, and "
        "that may come from an edition: {characters}. The answer was made without them."
    ),
    "parties": (
        "{count} of the reference's {unit} have a copy of a text of the case or take part in it, "
        "and were left out."
    ),
    "hedged": (
        "These texts may be unlike {population}, so the ratio is kept cautious. A reference of "
        "their own kind would tell more."
    ),
    "register_unchecked": (
        "This model is too old to check whether the texts are like its corpus. Train it again, or "
        "use {reference}."
    ),
    "genres": (
        "The sides are taken for the reference's genres {genres}; {genres_option} can name others."
    ),
    "unexplained": (
        "This model is too old to know how its corpus's writers use each word, so the ratio cannot "
        "be explained. Train it again, or use {reference}."
    ),
    "few_writers": "With only {count} {unit} to calibrate on, no ratio goes beyond {count}.",
    "uninformative": "On {population} the model tells little: Cllr is {cllr:.2f}; guessing has 1.",
    "little_text": (
        "The reference's writers have much less text than the case ({words[0]:,} and {words[1]:,} "
        "words a side), so the case was read in portions of that length."
    ),
    "rate_extrapolated": (
        "The trials are too few to count a false-accept rate of {rate:g}, so the threshold is set "
        "beyond them all. More candidates, or a larger {reference}, would turn fewer authors away."
    ),
    "often_turned_away": (
        '"None of them" says little here, as most true authors get it too. If one of the '
        "candidates is sure to be the author, use {closed}."
    ),
    "no_accuracy": "No accuracy was measured: that needs two candidates with two documents each.",
    "few_documents": "The accuracy rests on only {count} documents.",
    "shorter_than_known": (
        "The text is far shorter than the known documents ({words:,} words), on which the rates "
        "were measured. Expect more errors."
    ),
}


@dataclass(frozen=True)
class Caution:
    kind: str
    figures: dict[str, Any] = field(default_factory=dict)

    @property
    def withholds(self) -> bool:
        return self.kind in REASONS

    def __str__(self) -> str:
        flags = {name: option(name) for name in OPTIONS} | {"genres_option": option("genres")}
        return (REASONS | WARNINGS)[self.kind].format(**flags, **self.figures)


def caution(kind: str, **figures: Any) -> Caution:
    return Caution(kind, figures)


def reasons_first(cautions: list[Caution]) -> list[Caution]:
    return sorted({str(c): c for c in cautions}.values(), key=lambda c: not c.withholds)
