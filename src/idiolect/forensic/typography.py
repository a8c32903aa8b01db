"""Characters that tell the sources of the known texts apart, and need not tell their authors."""

import string
from collections import Counter
from collections.abc import Collection, Mapping

from idiolect.evaluation.sides import Side

ORDINARY = {*string.ascii_letters, *" .,;:!?'\"()-"}
FEWEST_USES, OF_DOCUMENTS, CONTRAST = 20, 0.8, 50


def lopsided_characters(known: Mapping[str, Side]) -> list[str]:
    """Those that run through one candidate's documents, and that another all but lacks."""
    totals, through = {}, dict[str, float]()
    for name, documents in known.items():
        counts = [Counter(text[:100_000]) for text in documents]
        totals[name], having = sum(counts, Counter[str]()), Counter(c for n in counts for c in n)
        for character in having.keys() - ORDINARY:
            uses = totals[name][character]
            if uses >= FEWEST_USES and having[character] >= OF_DOCUMENTS * len(documents):
                through[character] = max(through.get(character, 0.0), uses / totals[name].total())
    return sorted(
        character
        for character, rate in through.items()
        if any(
            rate * own.total() >= max(FEWEST_USES / 2, CONTRAST * own[character])
            for own in totals.values()
        )
    )


def ignoring(characters: Collection[str], side: Side) -> list[str]:
    table = {ord(character): " " * character.isspace() for character in characters}
    return [" ".join(filter(None, text.translate(table).split(" "))) for text in side]
