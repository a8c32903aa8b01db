"""Seeded texts with awkward spacing and punctuation, for property tests."""

from random import Random

WORDS = ["the", "and", "sand", "I", "I'm", "of", "not", "don't", "going", "to", "want", "running"]
WORDS += ["thing", "good", "plot", "Ünï", "42", "so"]
GAPS = [" "] * 8 + ["  ", ", ", ",", ". ", ".  ", "!\n", " (", ") ", "... ", " - "]


def random_texts(count, longest=40):
    random = Random(0)
    return [
        "".join(
            random.choice(WORDS) + random.choice(GAPS) for _ in range(random.randint(1, longest))
        ).strip()
        for _ in range(count)
    ]
