"""What of each account can be compared: its own words, in the corpus's language."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import pandas as pd

from idiolect.evaluation.calibration import Familiarity
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic.cautions import Caution, caution
from idiolect.forensic.copies import Copies
from idiolect.forensic.evidence import too_short
from idiolect.forensic.population import Document

SAMPLE = 1500  # accounts that show what the corpus's language is
SPREAD = 0.05  # of them use a word that marks it
TELLING = 30  # words; a shorter document may lack its language's common words by chance


def without_copies(
    accounts: Mapping[str, Sequence[Document]],
) -> tuple[dict[str, list[Document]], pd.DataFrame]:
    """The accounts without what they copy, and the table of those who share text."""
    names, owners = [*accounts], [n for n, own in enumerate(accounts.values()) for _ in own]
    copies = Copies([document.text for own in accounts.values() for document in own])
    shared = copies.shared_words(owners)
    table = pd.DataFrame(
        [(names[a], names[b], n) for a, b, n in shared], columns=["a", "b", "words"]
    )
    texts = iter(copies.without_repeats(owners))
    cleaned = {
        name: [d._replace(text=text) for d, text in zip(own, texts, strict=False) if text]
        for name, own in accounts.items()
    }
    return cleaned, table


def _side(documents: Sequence[Document]) -> Side:
    return [document.text for document in documents]


def _has_enough_words(documents: Sequence[Document]) -> bool:
    return not any(found.withholds for found in too_short(_side(documents), "The account"))


def _in_the_usual_language(accounts: Mapping[str, Sequence[Document]]) -> dict[str, list[Document]]:
    """Two accounts with a few documents each in a rare language would pass for one writer's."""
    sample = [*map(_side, accounts.values())][:SAMPLE]
    usual, widespread = (Familiarity.of_writers(sample, spread) for spread in (0, SPREAD))
    left = {
        name: [d for d in own if words_in([d.text]) < TELLING or widespread.knows([d.text])]
        for name, own in accounts.items()
    }
    return {
        name: own
        for name, own in left.items()
        if usual.knows(_side(own)) and _has_enough_words(own)
    }


def usable(
    accounts: Mapping[str, Sequence[Document]],
) -> tuple[dict[str, list[Document]], dict[str, list[str]], list[Caution]]:
    """What can be compared, the other accounts by the reason, and a count of foreign documents."""
    long = {name: own for name, own in accounts.items() if _has_enough_words(own)}
    kept = _in_the_usual_language(long) if long else {}
    reasons = {
        "with too few words of their own": accounts.keys() - long.keys(),
        "in another language": long.keys() - kept.keys(),
    }
    foreign = sum(len(accounts[name]) - len(own) for name, own in kept.items())
    cautions = [caution("foreign_documents", count=foreign)] * bool(foreign)
    return kept, {why: sorted(some) for why, some in reasons.items() if some}, cautions
